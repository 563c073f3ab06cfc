#include <algorithm>
#include <array>
#include <set>

#include "compare/causes/causes.hpp"
#include "compare/causes/moves.hpp"
#include "core/arithmetic.hpp"
#include "core/thread_pool.hpp"

namespace ferry::comparison {
namespace {

/// Says that got[at] is want[at + offsets], with the array seen as `shape`.
struct Shift {
  Shape shape;
  std::vector<std::ptrdiff_t> offsets;

  /// With `may_wrap`, it takes the shorter way round each axis.
  static Shift between(std::size_t to, std::size_t from, const Shape& shape, bool may_wrap) {
    Shift shift{shape, std::vector<std::ptrdiff_t>(shape.size())};
    for (std::size_t axis = shape.size(); axis-- > 0; to /= shape[axis], from /= shape[axis]) {
      const auto extent = static_cast<std::ptrdiff_t>(shape[axis]);
      const auto offset = static_cast<std::ptrdiff_t>(from % shape[axis] - to % shape[axis]);
      const bool wraps = may_wrap && 2 * std::abs(offset) > extent;
      shift.offsets[axis] = !wraps ? offset : offset > 0 ? offset - extent : offset + extent;
    }
    return shift;
  }

  /// Returns the index in `want` that `index` comes from, or nothing if that lies outside the
  /// array.
  std::optional<std::size_t> source(std::size_t index) const {
    std::size_t from = index;
    for (std::size_t axis = shape.size(), stride = 1; axis-- > 0; stride *= shape[axis]) {
      const auto offset = static_cast<std::size_t>(offsets[axis]);
      if (index / stride % shape[axis] + offset >= shape[axis]) return {};
      from += offset * stride;
    }
    return from;
  }

  /// Returns the part of the array that wraps round exactly those axes whose bits are set in
  /// `wrapping`, or nothing if that part is empty.
  std::optional<Move> part(std::size_t wrapping) const {
    const Indices strides = strides_of(shape);
    Move move{{}, {0, strides}, {0, strides}};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const bool wraps = (wrapping >> axis & 1) != 0;
      const auto distance = static_cast<std::size_t>(std::abs(offsets[axis]));
      const std::size_t length = wraps ? distance : shape[axis] - distance;
      if (length == 0) return {};
      move.extents.push_back(length);
      ((offsets[axis] > 0) == wraps ? move.to : move.from).start +=
          (shape[axis] - length) * strides[axis];
    }
    return move;
  }

  /// How many elements have a source.
  std::size_t kept() const {
    std::size_t count = 1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      count *= shape[axis] - static_cast<std::size_t>(std::abs(offsets[axis]));
    return count;
  }

  /// Returns how many bits it takes to describe this shift.
  double cost() const {
    double bits = 0;
    for (const std::ptrdiff_t offset : offsets) bits += std::log2(1 + 2 * std::abs(offset));
    return bits;
  }

  std::string describe() const {
    std::vector<std::string> sides;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const auto distance = static_cast<std::size_t>(std::abs(offsets[axis]));
      const std::string step = step_name(axis, shape);
      if (distance == 0) continue;
      sides.push_back((distance == 1 ? "one " + step : counted(distance, step)) +
                      of_axis(axis, shape));
    }
    std::vector<std::string> terms;
    for (const std::ptrdiff_t offset : offsets) {
      const auto name = static_cast<char>('i' + terms.size());
      terms.push_back(
          offset == 0 ? std::string(1, name)
                      : fmt::format("{} {} {}", name, offset < 0 ? '-' : '+', std::abs(offset)));
    }
    std::vector<std::string> names;
    for (const std::string& term : terms) names.push_back(term.substr(0, 1));
    return fmt::format("off by {}: [{}] holds what is expected at [{}]", join(sides, " and "),
                       join(names), join(terms));
  }
};

/// Splits the samples into equal parts, and picks from each the one whose value is the rarest.
Indices choose_probes(const Evidence& evidence, std::size_t most) {
  const std::size_t total = evidence.samples.size();
  const std::size_t count = std::min(most, total);
  Indices probes;
  for (std::size_t part = 0; part < count; ++part) {
    // From the middle outwards, since the ends are what a shift vacates.
    const std::size_t first = part * total / count;
    const std::size_t length = (part + 1) * total / count - first;
    std::size_t best = first + length / 2;
    for (std::size_t i = first + length / 4; i < first + length - length / 4; ++i)
      best = evidence.surprises[i] > evidence.surprises[best] ? i : best;
    probes.push_back(evidence.samples[best]);
  }
  return probes;
}

class ShiftSearch {
 public:
  explicit ShiftSearch(const Evidence& evidence) : evidence_(evidence), diff_(evidence.diff) {}

  Answer run() {
    if (evidence_.weight() == 0) return {};
    for (const auto search : {&ShiftSearch::look_along_axes, &ShiftSearch::look_everywhere}) {
      std::vector<Shift> shifts = (this->*search)();
      std::ranges::stable_sort(shifts, {}, &Shift::cost);
      if (Answer answer = test_best(std::move(shifts))) return answer;
    }
    return {};
  }

 private:
  void propose(std::size_t probe, std::size_t from, std::vector<Shift>& shifts) const {
    const auto consider = [&](const Shape& shape) {
      for (const bool may_wrap : {true, false}) {
        Shift shift = Shift::between(probe, from, shape, may_wrap);
        if (!may_wrap && shift.kept() * 4 < diff_.size()) continue;
        if (!evidence_.suggests([&](std::size_t index) { return shift.source(index); })) continue;
        return shifts.push_back(std::move(shift));
      }
    };
    if (diff_.shape.size() > 1) consider(diff_.shape);
    consider({diff_.size()});
  }

  /// Short shifts, which are found however common the values are.
  std::vector<Shift> look_along_axes() const {
    constexpr std::size_t reach = 32;
    const std::size_t size = diff_.size();
    const Indices strides = strides_of(diff_.shape);
    std::vector<Shift> shifts;
    for (const std::size_t probe : choose_probes(evidence_, 6)) {
      Indices places;
      for (const std::size_t stride : strides) {
        for (std::size_t step = 1; step <= reach && step * stride < size; ++step) {
          places.push_back((probe + step * stride) % size);
          places.push_back((probe + size - step * stride) % size);
        }
      }
      const Bitmap misfits =
          evidence_.misfits(evidence_.moved_criterion, Indices(places.size(), probe), places);
      for (std::size_t i = 0; i < places.size(); ++i) {
        if (!misfits[i]) propose(probe, places[i], shifts);
      }
    }
    return shifts;
  }

  /// Proposes a shift for each place where `want` has a probe's value, up to a limit for common
  /// values.
  std::vector<Shift> look_everywhere() const {
    const std::size_t size = diff_.size();
    const std::size_t most_hits = std::max<std::size_t>((1 << 15) / divide_up(size, chunk), 1);
    const Indices probes = choose_probes(evidence_, size > 64 * chunk ? 2 : 6);
    Criterion criterion = evidence_.moved_criterion;
    criterion.tolerance.nearby = 0;
    std::vector<std::vector<std::byte>> values;
    for (const std::size_t probe : probes)
      values.push_back(repeat(diff_.got.element(probe), std::min(chunk, size)));
    std::vector<std::vector<Shift>> found(divide_up(size, chunk));
    parallel_pieces(size, chunk, [&](std::size_t first, std::size_t last) {
      Bitmap misfits(last - first);
      for (std::size_t i = 0; i < probes.size(); ++i) {
        mark(criterion, diff_.got.type, values[i].data(), diff_.want.at(first), misfits.size(),
             misfits.words());
        const bool is_near = first < probes[i] + 2 * chunk && probes[i] < last + 2 * chunk;
        std::size_t left = is_near ? std::max<std::size_t>(most_hits, 1024) : most_hits;
        std::vector<Shift>& shifts = found[first / chunk];
        for (std::size_t hit = 0; left-- > 0 && shifts.size() < 64; ++hit) {
          hit = misfits.find(false, hit, misfits.size());
          if (hit == misfits.size()) break;
          propose(probes[i], first + hit, shifts);
        }
      }
    });
    std::vector<Shift> shifts;
    for (const std::vector<Shift>& some : found)
      shifts.insert(shifts.end(), some.begin(), some.end());
    return shifts;
  }

  /// A shift that wraps round explains more than the same one that does not.
  Answer test_best(std::vector<Shift> shifts) {
    std::erase_if(shifts,
                  [&](const Shift& shift) { return !tested_.insert(shift.offsets).second; });
    if (Answer answer = test_wrapping(shifts)) return answer;
    return test_vacating(shifts);
  }

  Answer test_wrapping(const std::vector<Shift>& shifts) const {
    for (std::size_t tests = 0; const Shift& shift : shifts) {
      if (!evidence_.suggests([&](std::size_t index) { return wrapped(shift, index); })) continue;
      if (++tests > most_tests) break;
      if (wraps(shift)) return Diagnosis{shift.describe() + ", and the ends wrap round", advice};
    }
    return {};
  }

  Answer test_vacating(const std::vector<Shift>& shifts) const {
    if (diff_.mismatches() <= 2) return {};
    for (std::size_t tests = 0; const Shift& shift : shifts) {
      const double weight =
          evidence_.weight([&](std::size_t index) { return shift.source(index).has_value(); });
      if (weight < shift.cost() + convincing) continue;
      if (++tests > most_tests) break;
      const Fit inside = test_move(evidence_, shift.part(0).value_or(Move()));
      if (inside == Fit::none || has_better_cause(shift, inside)) continue;
      const std::string part = inside == Fit::all ? "" : ", in " + evidence_.subject() + " only";
      return Diagnosis{shift.describe() + part, advice};
    }
    return {};
  }

  static std::size_t wrapped(const Shift& shift, std::size_t index) {
    std::size_t from = 0;
    for (std::size_t axis = shift.shape.size(), stride = 1; axis-- > 0;
         stride *= shift.shape[axis]) {
      const std::size_t extent = shift.shape[axis];
      const auto offset = static_cast<std::size_t>(shift.offsets[axis]);
      from += (index / stride % extent + extent + offset) % extent * stride;
    }
    return from;
  }

  bool wraps(const Shift& shift) const {
    // The ends first, since they are small.
    for (std::size_t wrapping = std::size_t{1} << shift.shape.size(); wrapping-- > 0;) {
      const std::optional<Move> part = shift.part(wrapping);
      if (part && test_move(evidence_, *part) != Fit::all) return false;
    }
    return true;
  }

  /// A shift leaves the border that it vacates unexplained. A ramp plus a constant, or two parts
  /// that have changed places, would explain that border too.
  bool has_better_cause(const Shift& shift, Fit inside) const {
    const auto is_vacated = [&](std::size_t index) { return !shift.source(index); };
    const auto vacated =
        static_cast<std::size_t>(std::ranges::count_if(evidence_.samples, is_vacated));
    // A constant offset is no better if the vacated border still holds its right values.
    const auto is_vacated_and_right = [&](std::size_t index) {
      return is_vacated(index) && !diff_.wrong[index];
    };
    const bool has_still_border =
        inside == Fit::all &&
        std::ranges::any_of(std::array{std::size_t{0}, diff_.size() - 1}, is_vacated_and_right);
    if (!has_still_border && test_scaled(evidence_)) return true;
    if (inside != Fit::all && vacated * 3 > evidence_.samples.size()) return true;
    return vacated * 4 >= evidence_.samples.size() && is_permutation(diff_);
  }

  static constexpr std::size_t most_tests = 4;  // Each test may read both arrays in full.
  static constexpr const char* advice =
      "An index or a pointer has an offset too many or too few: a halo, a header, counting from 1, "
      "or an inclusive scan for an exclusive one.";

  const Evidence& evidence_;
  const Diff& diff_;
  std::set<std::vector<std::ptrdiff_t>> tested_;
};

}  // namespace

Answer test_shifted(const Evidence& evidence) { return ShiftSearch(evidence).run(); }

}  // namespace ferry::comparison
