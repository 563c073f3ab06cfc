#include "compare/faulty_arrays.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "cli/workloads/data.hpp"
#include "compare/diff/box.hpp"
#include "compare/diff/numbers.hpp"

namespace test {
namespace {

using ferry::Cause;
using ferry::NumberType;
using ferry::comparison::Indices;
using ferry::comparison::store;
using ferry::comparison::Value;

class Maker {
 public:
  Maker(Cause cause, std::uint64_t seed) : random_(seed) {
    const bool needs_float = cause == Cause::not_finite || cause == Cause::rounding;
    do {
      made_.type = static_cast<NumberType>(between(1, 14));
    } while ((needs_float && format().is_integer()) ||
             (cause == Cause::byte_order && format().bytes == 1));
    const std::size_t rank = between(cause == Cause::transposed ? 2 : 1, 4);
    constexpr std::array<std::size_t, 4> longest{40'000, 200, 30, 13};
    for (std::size_t axis = 0; axis < rank; ++axis)
      made_.shape.push_back(between(rank == 1 ? 64 : 8, longest[rank - 1]));
    size_ = element_count(made_.shape);
    distribution_ = between(0, 3);
    made_.want.resize(size_ * format().bytes);
    for (std::size_t i = 0; i < size_; ++i)
      store(made_.type, draw(), &made_.want[i * format().bytes]);
    made_.got = made_.want;
    made_.recipe = fmt::format("{} {}, distribution {}: ", to_string(made_.shape), format().name,
                               distribution_);
  }

  FaultyArrays apply(Cause cause) {
    switch (cause) {
      case Cause::unwritten: leave_unwritten(); break;
      case Cause::transposed: transpose(); break;
      case Cause::shifted: shift(); break;
      case Cause::scaled: scale(); break;
      case Cause::byte_order:
        ferry::comparison::swap_bytes(made_.type, made_.want.data(), size_, made_.got.data());
        break;
      case Cause::not_finite:
        for (const std::size_t i : some_part())
          set(i, pick<long double>({NAN, INFINITY, -INFINITY}));
        break;
      case Cause::rounding: round_off(); break;
      case Cause::edge: spoil_edge(); break;
      case Cause::reordered: reorder(); break;
      default: spoil(); break;
    }
    return std::move(made_);
  }

 private:
  const ferry::NumberFormat& format() const { return ferry::format_of(made_.type); }
  std::size_t between(std::size_t low, std::size_t high) {
    return low + random_() % (high - low + 1);
  }
  long double uniform() { return static_cast<long double>(random_()) / 0x1p64L; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, choices.size() - 1)];
  }
  /// Chooses one, and records it.
  std::string_view choose(std::initializer_list<std::string_view> ways) {
    const std::string_view way = pick(ways);
    made_.recipe += fmt::format("{}; ", way);
    return way;
  }

  long double draw_part() {
    if (format().is_integer()) {
      const int bits = static_cast<int>(8 * format().bytes) - 1;
      const long double span =
          distribution_ == 0 ? 100
                             : std::ldexp(1.0L, distribution_ == 1 ? std::min(bits, 10) : bits);
      const bool may_be_negative = format().is_signed && distribution_ % 2 == 1;
      return std::floor(span * (may_be_negative ? 2 * uniform() - 1 : uniform()));
    }
    const long double bell = uniform() + uniform() + uniform() + uniform() - 2;
    if (distribution_ == 3) return bell * (made_.type == NumberType::float16 ? 100 : 1e-9L);
    return distribution_ == 0 ? bell : distribution_ == 1 ? uniform() : 1 + uniform();
  }
  Value draw() { return {draw_part(), format().parts == 2 ? draw_part() : 0}; }

  Value want(std::size_t index) const {
    return ferry::comparison::Numbers(made_.type, made_.want)[index];
  }
  std::byte* got(std::size_t index) { return &made_.got[index * format().bytes]; }
  void set(std::size_t index, Value value) { store(made_.type, value, got(index)); }
  void take(std::size_t index, std::size_t from) {
    std::memcpy(got(index), &made_.want[from * format().bytes], format().bytes);
  }

  Indices where(const auto& test) const {
    Indices indices;
    for (std::size_t i = 0; i < size_; ++i) {
      if (test(i)) indices.push_back(i);
    }
    return indices;
  }

  std::size_t along(std::size_t axis, std::size_t index) const {
    for (std::size_t inner = axis + 1; inner < made_.shape.size(); ++inner)
      index /= made_.shape[inner];
    return index % made_.shape[axis];
  }

  Indices some_part() {
    const std::string_view part = choose({"all", "a tail", "a band", "a stride", "scattered"});
    const std::size_t axis = between(0, made_.shape.size() - 1);
    const std::size_t cut = between(1, made_.shape[axis] - 2);
    const std::size_t step = between(2, 7);
    return where([&](std::size_t i) {
      if (part == "a tail") return i >= size_ - size_ / step;
      if (part == "a band") return along(axis, i) >= cut / 2 && along(axis, i) <= cut + 1;
      if (part == "a stride") return i % step == 1;
      return part == "all" || between(0, step) == 0;
    });
  }

  void leave_unwritten() {
    const int fill = choose({"zero", "poison"}) == "zero" ? 0 : 0xA5;
    const Indices part = some_part();
    for (const std::size_t i : part) std::memset(got(i), fill, format().bytes);
    if (choose({"alone", "with strays"}) == "alone") return;
    for (std::size_t i = 0; i < part.size() / 25; ++i) set(between(0, size_ - 1), draw());
  }

  void transpose() {
    Indices axes(made_.shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    while (std::ranges::is_sorted(axes)) std::ranges::shuffle(axes, random_);
    ferry::cli::permute_plainly(made_.got, made_.want, made_.shape, axes);
    if (choose({"got", "want"}) == "want") std::swap(made_.got, made_.want);
    if (axes.size() <= 3 && choose({"shaped", "flat"}) == "flat") made_.shape = {size_};
  }

  void shift() {
    const bool is_flat = choose({"flat", "along an axis"}) == "flat";
    const std::size_t axis = between(0, made_.shape.size() - 1);
    const std::size_t extent = is_flat ? size_ : made_.shape[axis];
    const std::size_t stride = is_flat ? 1 : ferry::comparison::strides_of(made_.shape)[axis];
    const auto distance = pick<std::size_t>({1, 2, between(1, extent / 3)});
    const std::size_t offset = choose({"ahead", "back"}) == "ahead" ? distance : -distance;
    const std::string_view border = choose({"wrapped", "zero", "garbage", "kept"});
    for (std::size_t i = 0; i < size_; ++i) {
      const std::size_t at = i / stride % extent;
      if (at + offset < extent || border == "wrapped") {
        take(i, i + ((at + offset + extent) % extent - at) * stride);
      } else if (border != "kept") {
        set(i, border == "zero" ? 0 : draw());
      }
    }
  }

  void scale() {
    const bool multiplies = choose({"times", "plus"}) == "times";
    if (format().is_integer()) {
      const std::uint64_t constant = between(2, 9);
      for (const std::size_t i : some_part()) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, got(i), format().bytes);
        bits = multiplies ? bits * constant : bits + constant;
        std::memcpy(got(i), &bits, format().bytes);
      }
      return;
    }
    const auto constant = pick<long double>({2, 0.5, -1, 255, 1.0L / 3, 1.2L + 5 * uniform()});
    const long double unit = std::abs(draw()) + std::abs(draw()) + std::abs(draw());
    for (const std::size_t i : some_part())
      set(i, multiplies ? want(i) * constant : want(i) + std::min(constant, 5.0L) * unit);
  }

  void round_off() {
    const bool narrows =
        format().bytes > 2 && format().parts == 1 && choose({"narrowed", "noise"}) == "narrowed";
    const long double noise = ferry::Tolerance::of(made_.type).relative *
                              static_cast<double>(format().bytes == 2 ? 2 : between(2, 50));
    for (std::size_t i = 0; i < size_; ++i) {
      const auto value = static_cast<double>(want(i).real());
      set(i, narrows ? Value(static_cast<float>(ferry::BFloat16(value)))
                     : want(i) * (1 + noise * (2 * uniform() - 1)));
    }
  }

  void spoil_edge() {
    const std::string_view edge = choose({"first", "last", "frame", "partial tile"});
    const std::size_t axis = between(0, made_.shape.size() - 1);
    const std::size_t extent = made_.shape[axis];
    const std::size_t depth = made_.shape.size() == 1 ? between(3, 8) : between(1, 2);
    const std::size_t tile = std::min(pick<std::size_t>({8, 16, 32}), std::bit_floor(extent - 1));
    const auto is_on_edge = [&](std::size_t i) {
      if (edge == "first") return along(axis, i) < depth;
      if (edge == "partial tile" && extent % tile > 2)
        return along(axis, i) >= extent - extent % tile;
      if (edge != "frame" || made_.shape.size() != 2) return along(axis, i) >= extent - depth;
      return std::min(
                 {along(0, i), along(1, i), along(0, size_ - 1 - i), along(1, size_ - 1 - i)}) == 0;
    };
    for (const std::size_t i : where(is_on_edge)) set(i, draw());
  }

  void reorder() {
    const std::string_view way = choose({"shuffled", "reversed", "sorted", "in part", "two"});
    Indices order(size_);
    std::iota(order.begin(), order.end(), 0);
    const auto quarter = static_cast<std::ptrdiff_t>(size_ / 4);
    if (way == "shuffled") std::ranges::shuffle(order, random_);
    if (way == "reversed") std::ranges::reverse(order);
    if (way == "sorted")
      std::ranges::sort(order, {}, [&](std::size_t i) { return want(i).real(); });
    if (way == "in part") std::shuffle(order.begin() + quarter, order.end() - quarter, random_);
    if (way == "two") std::swap(order[middle()], order[middle() - between(1, 2)]);
    for (std::size_t i = 0; i < size_; ++i) take(i, order[i]);
  }

  std::size_t middle() const {
    const Indices strides = ferry::comparison::strides_of(made_.shape);
    std::size_t index = 0;
    for (std::size_t axis = 0; axis < strides.size(); ++axis)
      index += made_.shape[axis] / 2 * strides[axis];
    return index;
  }

  void spoil() {
    const std::string_view way = choose({"everywhere", "scattered", "in the middle"});
    for (std::size_t i = 0; i < size_; ++i) {
      const bool is_central = i + 2 >= middle() && i <= middle() + 1;
      if (way == "everywhere" || is_central || (way == "scattered" && between(0, 9) == 0))
        set(i, draw());
    }
  }

  std::mt19937_64 random_;
  FaultyArrays made_{};
  std::size_t size_ = 0;
  std::size_t distribution_ = 0;
};

}  // namespace

FaultyArrays make_fault(Cause cause, std::uint64_t seed) { return Maker(cause, seed).apply(cause); }

}  // namespace test
