#include "launch/trial.hpp"

#include <algorithm>

#include "compare/diff/box.hpp"
#include "compare/diff/diff.hpp"
#include "core/text.hpp"
#include "core/thread_pool.hpp"

namespace ferry::launch {
namespace {

using Arrays = std::map<std::size_t, NdArray>;

// As a float, the first poison is almost zero, so a sum that starts from it looks right. The second
// is huge.
constexpr std::byte second_poison = ~poison;

const std::string& name_at(const GuardedLaunch& guarded, std::size_t position) {
  return guarded.kernel().signature.parameters[position].name;
}

Arrays download_results(const GuardedLaunch& guarded) {
  Arrays arrays;
  for (std::size_t position = 0; position < guarded.values().size(); ++position) {
    if (guarded.is_writable(position)) arrays.emplace(position, guarded.download(position));
  }
  return arrays;
}

Bitmap find_unwritten(const NdArray& first, const NdArray& second) {
  const comparison::Numbers a = first.numbers();
  const comparison::Numbers b = second.numbers();
  Bitmap bits(a.count);
  comparison::visit_bits(a.element_bytes, [&]<class Bits>(Bits) {
    const auto repeated = [](std::byte byte) {
      return load<Bits>(comparison::repeat({&byte, 1}, sizeof(Bits)).data());
    };
    const Bits one = repeated(poison);
    const Bits other = repeated(second_poison);
    parallel_pieces(a.count, comparison::chunk, [&](std::size_t i, std::size_t last) {
      for (; i < last; ++i) {
        if (a.as<Bits>(i) == one && b.as<Bits>(i) == other) bits.set(i, i + 1);
      }
    });
  });
  return bits;
}

/// Gives the elements that were never written the first poison, so that they compare equal.
void restore_poison(const Trial& trial, const Arrays& arrays) {
  for (const auto& [position, bits] : trial.unwritten) {
    const NdArray& array = arrays.at(position);
    const std::size_t step = array.numbers().element_bytes;
    bits.for_each_run(true, 0, bits.size(), [&](std::size_t first, std::size_t last) {
      std::ranges::fill(array.bytes().subspan(first * step, (last - first) * step), poison);
    });
  }
}

/// Describes how the first differing array differs, or returns nothing if all match.
std::optional<std::string> difference(const GuardedLaunch& guarded, const Arrays& before,
                                      const Arrays& after,
                                      const std::optional<Tolerance>& tolerance) {
  for (const auto& [position, array] : before) {
    const NdArray& other = after.at(position);
    const comparison::Diff diff(other.numbers(), array.numbers(), array.shape(),
                                tolerance.value_or(Tolerance::of(array.type())));
    if (diff.mismatches() == 0) continue;
    const std::size_t index = diff.nth_wrong(0);
    return fmt::format("{} of {}; the one at {} was {} and then {}",
                       counted(diff.mismatches(), "element"), name_at(guarded, position),
                       comparison::format_place(index, array.shape()),
                       comparison::format_value(diff.want[index], array.type()),
                       comparison::format_value(diff.got[index], array.type()));
  }
  return {};
}

Problem varies(const GuardedLaunch& guarded, const std::string& how) {
  std::string advice =
      "That is a race, a read of shared memory or of a local variable that was never set, a "
      "__device__ variable that outlives a run, or a sum whose order atomics decide.";
  if (guarded.kernel().could_be_checked())
    advice += " With --device sim, a race and unset shared memory are found at their line.";
  return {"varies", "runs from the same inputs differ, in " + how, advice};
}

Problem describe(const GuardedLaunch& guarded, const GuardedLaunch::Overrun& overrun) {
  const std::string reach = overrun.farthest == overrun.elements
                                ? ""
                                : fmt::format(", up to {} away", format_count(overrun.farthest));
  const bool is_far = overrun.farthest > 2 * overrun.elements + 1024;
  std::string advice = is_far ? "An index is far out of range, perhaps that of another array."
                       : overrun.is_after
                           ? "Threads come in whole blocks, so the kernel has to check its "
                             "index. If it does, the bound or the array's size is wrong."
                           : "An index is negative, as at the first element of a stencil.";
  if (is_far && guarded.kernel().could_be_checked())
    advice = join({advice, sim_names_the_line}, " ");
  return {"overrun",
          fmt::format("the kernel wrote {} {} of {}{}", counted(overrun.elements, "element"),
                      overrun.is_after ? "past the end" : "before the start",
                      name_at(guarded, overrun.position), reach),
          advice};
}

/// Finds out why two runs over different poisons differ: either the kernel reads a poison, or its
/// results vary from run to run.
Problem explain_difference(GuardedLaunch& guarded, const Trial& trial, const Arrays& second,
                           const std::string& how, const std::optional<Tolerance>& tolerance) {
  const auto differs = [&](const Arrays& earlier, const Fills& fills) {
    guarded.run(fills);
    const Arrays later = download_results(guarded);
    restore_poison(trial, later);
    return difference(guarded, earlier, later, tolerance);
  };
  if (const auto again = differs(trial.results, {})) return varies(guarded, *again);
  if (const auto again = differs(second, {second_poison, second_poison}))
    return varies(guarded, *again);
  if (differs(trial.results, {.guards = second_poison})) {
    return {
        "overread", "the result depends on memory outside the arrays, in " + how,
        "The kernel reads beyond an array's end, as in a halo or a partial tile with no guard."};
  }
  return {"stale-read", "the result depends on what an output held before, in " + how,
          "The kernel reads an output before writing it. If it is meant to add to one, pass "
          "zeros:SHAPE."};
}

}  // namespace

Trial try_kernel(GuardedLaunch& guarded, std::size_t repeats,
                 const std::optional<Tolerance>& tolerance) {
  Trial trial;
  const auto run = [&](const Fills& fills) {
    trial.least_seconds = std::min(trial.least_seconds, guarded.run(fills));
    if (trial.problems.empty()) {
      for (const GuardedLaunch::Overrun& overrun : guarded.overruns())
        trial.problems.push_back(describe(guarded, overrun));
    }
    return download_results(guarded);
  };
  trial.results = run({});
  std::optional<std::string> variation;
  for (std::size_t i = 1; i < repeats && !variation; ++i) {
    const Arrays again = run({});
    variation = difference(guarded, trial.results, again, tolerance);
    trial.varies_within_tolerance |=
        !variation && difference(guarded, trial.results, again, Tolerance::exact());
  }

  const Arrays second = run({second_poison, second_poison});
  for (const auto& [position, array] : trial.results) {
    if (guarded.values()[position].kind == LaunchValue::Kind::output)
      trial.unwritten.emplace(position, find_unwritten(array, second.at(position)));
  }
  restore_poison(trial, second);
  if (variation) {
    trial.problems.push_back(varies(guarded, *variation));
  } else if (const auto how = difference(guarded, trial.results, second, tolerance)) {
    trial.problems.push_back(explain_difference(guarded, trial, second, *how, tolerance));
  }
  return trial;
}

std::optional<Problem> find_change_of_input(const GuardedLaunch& guarded, std::size_t position) {
  const NdArray& given = guarded.values()[position].numbers();
  const NdArray left = guarded.download(position);
  if (std::ranges::equal(given.bytes(), left.bytes())) return {};
  const comparison::Numbers before = given.numbers();
  const comparison::Numbers after = left.numbers();
  std::size_t changes = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < before.count; ++i) {
    if (!std::ranges::equal(before.element(i), after.element(i)) && changes++ == 0) first = i;
  }
  return Problem{
      "changed-input",
      fmt::format("the kernel changed {} of its input {}; the one at {} was {} and is {}",
                  counted(changes, "element"), name_at(guarded, position),
                  comparison::format_place(first, given.shape()),
                  comparison::format_value(before[first], given.type()),
                  comparison::format_value(after[first], given.type())),
      "It uses an input as scratch space, or its arguments are in the wrong order."};
}

void check_again(const GuardedLaunch& guarded, Trial& trial,
                 const std::optional<Tolerance>& tolerance) {
  const Arrays now = download_results(guarded);
  restore_poison(trial, now);
  if (const auto how = difference(guarded, trial.results, now, tolerance))
    trial.problems.push_back(varies(guarded, *how));
}

}  // namespace ferry::launch
