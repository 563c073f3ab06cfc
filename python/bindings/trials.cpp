// The guarded launch of ferry.testing, which is that of `ferry launch`.
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings/arguments.hpp"
#include "bindings/comparison.hpp"
#include "bindings/operands.hpp"
#include "compare/compare.hpp"
#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/unicode.hpp"
#include "launch/trial.hpp"

namespace ferry::python {
namespace {

using launch::LaunchValue;

/// `role` is "input", "out" or "inout".
LaunchValue launch_value(const KernelState& kernel, std::size_t position, nb::handle object,
                         const std::string& role) {
  const backend::Parameter& parameter = kernel.named.signature.parameters[position];
  const launch::Lanes& lanes = kernel.lanes[position];
  const bool is_pointer = parameter.role == backend::Parameter::Role::buffer;
  if (role != "input" && (!is_pointer || parameter.is_const))
    refuse(fmt::format("it is marked with {}(), and the kernel cannot write it", role));
  if (parameter.role == backend::Parameter::Role::shared)
    return {.kind = LaunchValue::Kind::shared, .shared_count = shared_count_of(object)};
  if (!is_pointer) {
    const std::string bytes = value_for(parameter, lanes, object);
    require_same_members(kernel, position, object);
    const NdArray value(NumberType::uint8, {bytes.size()});
    std::ranges::copy(std::as_bytes(std::span(bytes)), value.bytes().begin());
    return {LaunchValue::Kind::scalar, value};
  }
  if (object.is_none()) return {LaunchValue::Kind::null};
  const Array array = Array::of(object);
  elements_for(parameter, lanes, array);
  require_same_members(kernel, position, object, &array);
  require_usable(*kernel.device, array, Use::read);
  return {role == "out" ? LaunchValue::Kind::output : LaunchValue::Kind::input, array.on_host()};
}

class PythonTrial {
 public:
  /// The arrays are the host's, and have to outlive this, as the kernel has.
  PythonTrial(const KernelState& kernel, const nb::list& arguments, std::vector<std::string> roles,
              nb::handle grid, nb::handle threads, nb::handle block, nb::handle shared)
      : device_(*kernel.device), roles_(std::move(roles)) {
    require_count(kernel, arguments.size());
    const Grid geometry = grid_of(kernel, grid, threads, block, shared);
    std::vector<LaunchValue> values;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      with_argument_named(kernel, i, [&] {
        values.push_back(launch_value(kernel, i, arguments[i], roles_.at(i)));
      });
    }
    guarded_ = unlocked([&] {
      return std::make_unique<launch::GuardedLaunch>(kernel.named, std::move(values), geometry);
    });
  }

  /// Raises what the checker finds, and returns each other problem's kind, message and advice.
  std::vector<std::array<std::string, 3>> run(const ToleranceFields& tolerance) {
    constexpr std::size_t runs_that_have_to_agree = 3;
    const bool is_checked = guarded_->kernel().is_checked();
    if (is_checked) {
      Call::make(device_, [&](Call& call) {
        guarded_->run_for_checker();
        std::erase_if(call.found.findings, launch::is_told_by_poison);
      });
    }
    again([&] {
      trial_ =
          try_kernel(*guarded_, is_checked ? 1 : runs_that_have_to_agree, tolerance_of(tolerance));
      for (std::size_t position = 0; position < roles_.size(); ++position) {
        if (roles_[position] != "input" || !guarded_->values()[position].is_array()) continue;
        if (auto change = find_change_of_input(*guarded_, position))
          trial_.problems.push_back(*change);
      }
    });
    std::vector<std::array<std::string, 3>> problems;
    for (const auto& [kind, message, advice] : trial_.problems)
      problems.push_back({kind, message, advice});
    return problems;
  }

  void fetch(std::size_t position, nb::handle to) const {
    const std::span<const std::byte> result = trial_.results.at(position).bytes();
    const NdArray target = Array::of(to).on_host();
    if (target.bytes().size() != result.size()) refuse("the result has another size");
    std::ranges::copy(result, target.bytes().begin());
  }

  /// Nothing if the kernel has written all of that output.
  std::optional<Comparison> find_unwritten(std::size_t position) const {
    const auto gaps = trial_.unwritten.find(position);
    if (gaps == trial_.unwritten.end()) return {};
    const NdArray& result = trial_.results.at(position);
    // A struct counts as written if any of it is, since the rest may be padding.
    const backend::Parameter& parameter = guarded_->kernel().signature.parameters[position];
    const std::size_t step = std::max<std::size_t>(
        launch::Lanes(parameter).is_opaque ? parameter.type.size / format_of(result.type()).bytes
                                           : 1,
        1);
    Bitmap unwritten(gaps->second.size());
    gaps->second.for_each_run(true, 0, unwritten.size(), [&](std::size_t first, std::size_t last) {
      if (round_up(first, step) + step <= last)
        unwritten.set(round_up(first, step), last / step * step);
    });
    if (unwritten.count() == 0) return {};
    return Comparison{comparison::report_unwritten(result.type(), result.shape(), unwritten)};
  }

  /// Its file, line, source, block and thread.
  nb::object find_writer(std::size_t position, std::size_t byte) {
    std::optional<check::Party> writer;
    if (guarded_->kernel().is_checked())
      again([&] { writer = guarded_->find_writer(position, byte); });
    if (!writer) return nb::none();
    const auto& [file, line, source] = writer->place;
    return nb::make_tuple(printable(file), line, printable(source),
                          nb::tuple(nb::cast(writer->block)), nb::tuple(nb::cast(writer->thread)));
  }

 private:
  /// For runs after the first, of which the checker has nothing new to say.
  void again(const std::function<void()>& work) {
    Call::make(device_, [&](Call& call) {
      work();
      call.found = {};
    });
  }

  OpenDevice& device_;
  std::vector<std::string> roles_;
  std::unique_ptr<launch::GuardedLaunch> guarded_;
  launch::Trial trial_;
};

}  // namespace

void bind_trials(nb::module_& module) {
  const auto maybe = [] { return nb::arg().none(); };
  nb::class_<PythonTrial>(module, "Trial")
      .def(nb::init<const KernelState&, const nb::list&, std::vector<std::string>, nb::handle,
                    nb::handle, nb::handle, nb::handle>(),
           nb::arg(), nb::arg(), nb::arg(), maybe(), maybe(), maybe(), maybe(),
           nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
      .def("run", &PythonTrial::run, maybe())
      .def("fetch", &PythonTrial::fetch)
      .def("find_unwritten", &PythonTrial::find_unwritten)
      .def("find_writer", &PythonTrial::find_writer);
}

}  // namespace ferry::python
