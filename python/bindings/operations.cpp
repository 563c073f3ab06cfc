#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <ferry/permute.hpp>
#include <ferry/reduce.hpp>

#include "bindings/operands.hpp"
#include "core/fail.hpp"

namespace ferry::python {
namespace {

using AxisList = std::vector<std::int64_t>;

/// The arrays of a built-in operation.
class Operation : public Operands {
 public:
  struct Operand {
    const detail::Region& region;
    DataType type;
    Shape shape;
  };

  Operation(OpenDevice& device, const char* name)
      : Operands(device, 3, For::operation), on_(device), name_(name) {}

  Operand take(const char* argument, nb::handle object, Use use) try {
    Array array = Array::of(object);
    require_usable(on_, array, use);
    const DataType type = array.type;
    const Shape shape = array.shape;
    return {add(std::move(array), type.on_device(), use), type, shape};
  } catch (const Error& error) {
    Error::Details details = error.details();
    details.problem = fmt::format("{}: {}: {}", name_, argument, details.problem);
    throw Error(details);
  }

  detail::NumericRegion numeric(const Operand& operand) const {
    const std::optional<NumberType>& type = operand.type.number;
    if (!type || type == NumberType::boolean || format_of(*type).parts != 1)
      refuse(
          fmt::format("{} takes integers and floats, and got {}", name_, to_string(operand.type)));
    return {operand.region, *type};
  }

  void require_alike(const Operand& a, const Operand& b) const {
    if (a.type != b.type)
      refuse(fmt::format("{} takes arrays of one type, and got {} and {}", name_, to_string(a.type),
                         to_string(b.type)));
  }

 private:
  OpenDevice& on_;
  const char* name_;
};

/// One of the two is a Buffer.
void copy_array(OpenDevice& device, nb::handle to, nb::handle from) {
  const Array out = Array::of(to);
  const Array in = Array::of(from);
  if (in.is_on_host() || out.is_on_host()) {
    require_usable(device, out, Use::overwrite);
    require_usable(device, in, Use::read);
    return Call::make(device, [&](const Call& call) {
      constexpr auto when = detail::Completion::on_return;
      if (out.buffer) detail::upload(nullptr, out.buffer->region, in.data, in.size(), {}, when);
      if (device.runs_on_host || in.buffer) call.wait(device.default_queue);
      if (in.buffer) detail::download(nullptr, out.data, out.size(), in.buffer->region, {}, when);
    });
  }
  Operation operation(device, "copy");
  const auto target = operation.take("the target", to, Use::overwrite);
  const auto source = operation.take("the source", from, Use::read);
  operation.run(
      [&](const Queue& queue) { detail::copy(&queue, target.region, source.region, {}); });
}

void fill_buffer(const BufferState& buffer, const nb::bytes& element) {
  if (element.size() != buffer.type.bytes) refuse("a fill takes one element");
  const void* const value = element.data();
  Call::make(*buffer.device, [&](const Call&) { detail::fill(nullptr, buffer.region, value); });
}

void permute_array(OpenDevice& device, nb::handle to, nb::handle from, const AxisList& axes) {
  Operation operation(device, "permute");
  const auto out = operation.take("out", to, Use::overwrite);
  const auto in = operation.take("x", from, Use::read);
  operation.require_alike(out, in);
  operation.run(
      [&](const Queue& queue) { detail::permute(&queue, out.region, in.region, in.shape, axes); });
}

/// With `axes`, it permutes too.
void convert_array(OpenDevice& device, nb::handle to, nb::handle from,
                   const std::optional<AxisList>& axes, const std::vector<double>& scale,
                   const std::vector<double>& offset, std::optional<std::int64_t> axis) {
  Operation operation(device, axes ? "permute" : "convert");
  const auto out = operation.take("out", to, Use::overwrite);
  const auto in = operation.take("x", from, Use::read);
  const Convert how{scale, offset, axis};
  operation.run([&](const Queue& queue) {
    axes ? detail::permute(&queue, operation.numeric(out), operation.numeric(in), in.shape, *axes,
                           how)
         : detail::convert(&queue, operation.numeric(out), operation.numeric(in), &in.shape, how);
  });
}

void reduce_array(OpenDevice& device, nb::handle to, nb::handle from, const AxisList& axes,
                  const std::string& name) {
  const Reduction reduction = name == "sum"   ? Reduction::sum
                              : name == "min" ? Reduction::min
                                              : Reduction::max;
  Operation operation(device, name.c_str());
  const auto out = operation.take("out", to, Use::overwrite);
  const auto in = operation.take("x", from, Use::read);
  operation.run([&](const Queue& queue) {
    detail::reduce(&queue, operation.numeric(out), operation.numeric(in), in.shape, axes,
                   reduction);
  });
}

void dot_arrays(OpenDevice& device, nb::handle to, nb::handle first, nb::handle second) {
  Operation operation(device, "dot");
  const auto out = operation.take("out", to, Use::overwrite);
  const auto x = operation.take("x", first, Use::read);
  const auto y = operation.take("y", second, Use::read);
  operation.require_alike(x, y);
  operation.run([&](const Queue& queue) {
    detail::dot(&queue, operation.numeric(out), operation.numeric(x), y.region);
  });
}

}  // namespace

void bind_operations(nb::module_& module) {
  using namespace nb::literals;
  module.def("copy", copy_array);
  module.def("fill", fill_buffer);
  module.def("permute", permute_array);
  module.def("convert", convert_array, "device"_a, "out"_a, "x"_a, "axes"_a.none(), "scale"_a,
             "offset"_a, "axis"_a.none());
  module.def("reduce", reduce_array);
  module.def("dot", dot_arrays);
}

}  // namespace ferry::python
