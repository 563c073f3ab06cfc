#include "launch/launch.hpp"

#include <algorithm>
#include <set>

#include "backends/cpu/cpu.hpp"
#include "check/options.hpp"
#include "compare/compare.hpp"
#include "compare/diff/diff.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "core/thread_pool.hpp"
#include "launch/binding.hpp"
#include "launch/threads.hpp"

namespace ferry::launch {
namespace {

using Kind = LaunchValue::Kind;

KernelChoice reference_choice(const LaunchRequest& request) {
  const std::string& text = request.reference;
  if (text.empty()) return {request.kernel.file, request.kernel.name, request.against};
  // Both a path and a kernel's name may have colons.
  std::error_code ignored;
  std::size_t colon = text.find(':');
  while (colon != 0 && colon != std::string::npos &&
         !std::filesystem::exists(text.substr(0, colon), ignored))
    colon = text.find(':', colon + 1);
  if (colon == std::string::npos) {
    if (!std::filesystem::exists(text, ignored) && text.find_first_of("./") == std::string::npos)
      refuse("there is no file " + text,
             fmt::format("For a kernel in the same file, write --reference :{}.", text));
    return {text, "", request.against};
  }
  return {colon == 0 ? request.kernel.file : text.substr(0, colon), text.substr(colon + 1),
          request.against};
}

/// Only the checker counts memory traffic, so advice means a run on sim.
KernelChoice kernel_choice(const LaunchRequest& request) {
  KernelChoice choice = request.kernel;
  if (!request.gives_advice) return choice;
  if (!choice.device.empty() && choice.device != "sim")
    refuse(fmt::format("advice comes from the checker, which does not run on {}", choice.device),
           "Leave the device out, or give --device sim.");
  choice.device = "sim";
  // The device reads its options when it is opened.
  check::Options options = check::Options::from_environment();
  options.gives_advice = true;
  options.export_to_environment();
  return choice;
}

/// Marks the elements of `got` that still hold what they did before the run. `value` may have
/// another type than `got`, if it stands for a struct or for complex numbers.
Bitmap find_untouched(const NdArray& got, const LaunchValue& value, const Bitmap* unwritten) {
  const comparison::Numbers now = got.numbers();
  const comparison::Numbers before(got.type(), value.bytes());
  const std::size_t own_bytes = value.numbers().numbers().element_bytes;
  Bitmap bits(now.count);
  parallel_pieces(now.count, comparison::chunk, [&](std::size_t i, std::size_t last) {
    for (; i < last; ++i) {
      const bool is_untouched = unwritten ? (*unwritten)[i * now.element_bytes / own_bytes]
                                          : std::ranges::equal(now.element(i), before.element(i));
      if (is_untouched) bits.set(i, i + 1);
    }
  });
  return bits;
}

class Launch {
 public:
  Launch(const LaunchRequest& request, const Announce& announce)
      : request_(request),
        announce_(announce),
        kernel_(load_kernel(kernel_choice(request), request.compile)),
        result_{kernel_.device.info(), kernel_.signature} {
    const bool has_reference = !request.reference.empty() || !request.against.empty();
    if (!has_reference && request.reference_geometry.is_given())
      refuse("a launch is given for the reference, and there is none",
             "Add --reference or --against.");
    if (has_reference)
      reference_ = load_kernel(reference_choice(request), request.compile, kernel_.device.id());
  }

  LaunchResult run() {
    const backend::Signature& signature = kernel_.signature;
    const std::vector<Assignment> assignments = parse_assignments(
        request_.arguments, signature, reference_ ? &reference_->signature : nullptr);
    const std::vector<LaunchValue> values = bind_values(signature, assignments, request_.seed);
    read_expected(values);
    const std::map<std::size_t, std::string> saved = files_for(request_.saved, values);
    check_saved(saved);
    GuardedLaunch guarded(kernel_, values, grid_for(request_.geometry, kernel_, values));
    result_.geometry = guarded.geometry();
    note_doubts(values);
    if (reference_)
      run_reference(*reference_, bind_reference(reference_->signature, signature, values,
                                                assignments, request_.seed));

    attempt(guarded, "", [&] {
      Trial trial =
          try_kernel(guarded, kernel_.is_checked() ? 1 : request_.repeats, request_.tolerance);
      for (const auto& [position, path] : saved)
        write_array(path, trial.results.contains(position) ? trial.results.at(position)
                                                           : values[position].numbers());
      judge(guarded, trial);
      if (!trial.problems.empty() || !result_.is_right() || result_.device.simulated || is_empty())
        return trial;
      const KernelSpeed speed = measure_speed(guarded, trial);
      check_again(guarded, trial, request_.tolerance);
      if (trial.problems.empty()) result_.speed = speed;
      return trial;
    });
    return std::move(result_);
  }

 private:
  struct Expected {
    std::string source;
    NdArray array;
    const Bitmap* unwritten = nullptr;  ///< What a reference kernel left unwritten.
  };

  std::map<std::size_t, std::string> files_for(const std::vector<std::string>& words,
                                               const std::vector<LaunchValue>& values) const {
    std::map<std::size_t, std::string> files;
    for (const auto& [name, path] : parse_assignments(words, kernel_.signature)) {
      const std::size_t position = position_of(kernel_.signature, name);
      if (!values[position].is_array())
        refuse(fmt::format("{} is no array\n  in {}", name, to_string(kernel_.signature)));
      files[position] = path;
    }
    return files;
  }

  void read_expected(const std::vector<LaunchValue>& values) {
    for (const auto& [position, path] : files_for(request_.expected, values)) {
      const NdArray& own = values[position].numbers();
      const NdArray array = read_array(path, own.type()).with_bits_as(own.type());
      // Bytes stand for a struct or void, and only the file knows what numbers they hold.
      const bool is_opaque = Lanes(kernel_.signature.parameters[position]).is_opaque;
      if (is_opaque && own.bytes().size() == array.bytes().size()) types_[position] = array.type();
      expected_.emplace(position, Expected{path, array});
    }
  }

  bool is_empty() const {
    const Dim3& blocks = result_.geometry.blocks;
    return blocks.x == 0 || blocks.y == 0 || blocks.z == 0;
  }

  void note_doubts(const std::vector<LaunchValue>& values) {
    if (kernel_.lacks_host_code)
      result_.notes.emplace_back(
          "the file's host code does not compile here, so it is left out, with the headers and "
          "macros of its libraries");
    if (is_empty()) result_.notes.emplace_back("the launch has no threads, so nothing runs");
    for (std::size_t position = 0; position < values.size(); ++position) {
      if (values[position].is_array() && values[position].bytes().empty())
        result_.notes.push_back(kernel_.signature.parameters[position].name +
                                " is empty, so the kernel gets a null pointer");
    }
  }

  void check_saved(const std::map<std::size_t, std::string>& saved) const {
    for (const auto& [position, path] : saved) {
      check_output(path, StandardOutput::holds_text);
      refuse_other_formats(path);
      const std::vector<std::string> named = request_.files();
      const auto uses = std::ranges::count_if(
          named, [&, &own = path](const std::string& other) { return is_same_file(own, other); });
      if (uses > 1)
        refuse(fmt::format("saving {} would replace a file that this launch also uses", path),
               "Save it under another name.");
    }
  }

  /// Turns a kernel's fault into a problem.
  void attempt(GuardedLaunch& guarded, const std::string& whose,
               const std::function<Trial()>& work) {
    result_.could_be_checked = guarded.kernel().could_be_checked();
    announce_(fmt::format("kernel {} on {}", guarded.kernel().signature.name,
                          guarded.kernel().device.id()),
              result_);
    std::vector<Problem> problems;
    try {
      if (guarded.kernel().is_checked()) collect_findings(guarded);
      problems = work().problems;
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::fault) throw;
      const bool is_explained =
          result_.checked && result_.checked->count(check::Severity::error) != 0;
      if (!is_explained)
        problems = {{"fault", error.what(), result_.could_be_checked ? sim_names_the_line : ""}};
    }
    backend::cpu::divert_findings({});
    announce_("", result_);
    for (Problem& problem : problems) {
      problem.message.insert(0, whose);
      result_.problems.push_back(std::move(problem));
    }
  }

  void collect_findings(GuardedLaunch& guarded) {
    check::Report& all = result_.checked ? *result_.checked : result_.checked.emplace();
    backend::cpu::divert_findings([&](const check::Report& report) {
      std::ranges::remove_copy_if(report.findings, std::back_inserter(all.findings),
                                  is_told_by_poison);
      all.traffic.insert(all.traffic.end(), report.traffic.begin(), report.traffic.end());
      all.suppressed += report.suppressed;
    });
    guarded.run_for_checker();
    backend::cpu::divert_findings([](const check::Report&) {});
  }

  void run_reference(const NamedKernel& reference, const ReferenceBinding& binding) {
    const GeometryRequest& own = request_.reference_geometry;
    GeometryRequest geometry = own.is_given() ? own : request_.geometry;
    const bool has_dynamic_array = reference.device.info().language == Language::cuda;
    geometry.shared_bytes = has_dynamic_array ? request_.geometry.shared_bytes : 0;
    GuardedLaunch guarded(reference, binding.values, grid_for(geometry, reference, binding.values));
    const bool is_other = !request_.reference.empty();
    const std::string source =
        is_other ? fmt::format("{} on {}", reference.signature.name, reference.device.id())
                 : reference.device.id();
    attempt(guarded, fmt::format("the reference, {}: ", source), [&] {
      Trial trial = try_kernel(guarded, 1, request_.tolerance);
      unwritten_by_reference_ = std::move(trial.unwritten);
      for (std::size_t position = 0; position < binding.counterparts.size(); ++position) {
        const std::optional<std::size_t> other = binding.counterparts[position];
        if (!other || !trial.results.contains(*other)) continue;
        const bool has_gaps = is_other && unwritten_by_reference_.contains(*other);
        expected_.emplace(position,
                          Expected{source, trial.results.at(*other),
                                   has_gaps ? &unwritten_by_reference_.at(*other) : nullptr});
        if (is_updated(guarded, trial, *other)) updated_by_reference_.insert(position);
      }
      return trial;
    });
  }

  void judge(const GuardedLaunch& guarded, const Trial& trial) {
    const std::map<std::size_t, std::string> named = files_for(request_.expected, guarded.values());
    for (std::size_t position = 0; position < guarded.values().size(); ++position) {
      const LaunchValue& value = guarded.values()[position];
      const bool is_output = value.kind == Kind::output || named.contains(position) ||
                             is_updated(guarded, trial, position) ||
                             updated_by_reference_.contains(position);
      if (!is_output) continue;
      const auto gaps = trial.unwritten.find(position);
      result_.outputs.push_back(
          judge(position, value,
                trial.results.contains(position) ? trial.results.at(position) : value.numbers(),
                gaps == trial.unwritten.end() ? nullptr : &gaps->second));
    }
    if (trial.varies_within_tolerance)
      result_.notes.emplace_back("runs from the same inputs differ, within the tolerance");
  }

  OutputResult judge(std::size_t position, const LaunchValue& value, const NdArray& got,
                     const Bitmap* unwritten) {
    const std::string& name = kernel_.signature.parameters[position].name;
    OutputResult output{name, "", {got.type(), got.shape(), got.shape()}};
    bool may_have_gaps = false;
    for (auto [at, end] = expected_.equal_range(position); at != end && output.report; ++at) {
      const Expected& expected = at->second;
      const bool is_retyped =
          types_.contains(position) && types_.at(position) == expected.array.type();
      output.against += (output.against.empty() ? "" : " and ") + expected.source;
      const NdArray result =
          as_expected(is_retyped ? got.reinterpreted(expected.array.type()) : got, expected.array);
      const Bitmap untouched = find_untouched(result, value, unwritten);
      output.pair = pair_of(result, expected.array);
      output.report = output.pair->compare(&untouched);
      if (!output.report) output.against = expected.source;
      const std::size_t own_gaps = unwritten ? unwritten->count() : 0;
      if (expected.unwritten && expected.unwritten->count() > own_gaps) {
        result_.problems.push_back(
            {"reference",
             fmt::format("the reference, {}, leaves {} of {} unwritten", expected.source,
                         counted(expected.unwritten->count(), "element"), name),
             "It may need other threads: see --reference-threads."});
      }
      may_have_gaps |=
          unwritten && expected.unwritten && expected.unwritten->count() == unwritten->count();
    }
    if (!output.report || !unwritten || unwritten->count() == 0) return output;
    if (may_have_gaps) {
      result_.notes.push_back(fmt::format("both kernels leave {} of {} unwritten",
                                          counted(unwritten->count(), "element"), name));
      return output;
    }
    const Shape shape = output.pair && output.pair->got.size() == got.size()
                            ? output.pair->got.shape()
                            : got.shape();
    return {name, "", comparison::report_unwritten(got.type(), shape, *unwritten)};
  }

  /// A kernel may hold complex numbers as pairs of floats.
  static NdArray as_expected(const NdArray& got, const NdArray& want) {
    const bool are_pairs =
        format_of(want.type()).parts == 2 && got.bytes().size() == want.bytes().size();
    return are_pairs ? got.reinterpreted(want.type()) : got;
  }

  /// A kernel knows no shapes, so if both arrays have as many elements, the shape with more axes is
  /// used.
  ArrayPair pair_of(NdArray got, NdArray want) const {
    if (got.size() == want.size() && got.shape().size() > want.shape().size())
      want = want.reshaped(got.shape());
    if (got.size() == want.size()) got = got.reshaped(want.shape());
    return {got, want, request_.tolerance};
  }

  const LaunchRequest& request_;
  const Announce& announce_;
  NamedKernel kernel_;
  std::optional<NamedKernel> reference_;
  LaunchResult result_;
  std::multimap<std::size_t, Expected> expected_;
  std::map<std::size_t, NumberType> types_;
  std::map<std::size_t, Bitmap> unwritten_by_reference_;
  std::set<std::size_t> updated_by_reference_;
};

}  // namespace

std::vector<std::string> LaunchRequest::files() const {
  std::vector<std::string> named{kernel.file};
  if (!reference.empty()) named.push_back(reference_choice(*this).file);
  for (const std::vector<std::string>* const words : {&arguments, &expected, &saved}) {
    for (const std::string& word : *words) {
      const std::string text = word.substr(word.find('=') + 1);
      const std::size_t colon = text.rfind(':');
      const bool has_type = colon != std::string::npos && type_named(text.substr(colon + 1));
      named.push_back(has_type ? text.substr(0, colon) : text);
    }
  }
  return named;
}

bool LaunchResult::is_right() const {
  return problems.empty() && (!checked || checked->count(check::Severity::error) == 0) &&
         std::ranges::all_of(
             outputs, [](const OutputResult& output) { return static_cast<bool>(output.report); });
}

LaunchResult launch(const LaunchRequest& request, const Announce& announce) {
  return Launch(request, announce).run();
}

}  // namespace ferry::launch
