#include "compare/diff/marks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "compare/diff/numbers.hpp"
#include "core/poison.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compare/diff/marks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ferry::comparison::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t run = 64;  // The elements of one word.

template <class T>
using Tag = hn::CappedTag<T, run>;

template <class D>
HWY_INLINE auto load_lanes(D tag, const std::byte* from, std::size_t first) {
  return LoadU(tag, reinterpret_cast<const hn::TFromD<D>*>(from) + first);
}

template <class D>
HWY_INLINE std::uint64_t bits_of(D tag, hn::Mask<D> mask) {
  std::array<std::uint8_t, 8> bytes;
  StoreMaskBits(tag, mask, bytes.data());
  // Loading more than was stored would stall, and take half of all the time.
  hwy::UnsignedFromSize<(MaxLanes(D()) + 7) / 8> word = 0;
  std::memcpy(&word, bytes.data(), sizeof word);
  return word;
}

template <class T>
T poisoned() {
  std::array<std::byte, sizeof(T)> bytes{};
  bytes.fill(poison);
  return std::bit_cast<T>(bytes);
}

/// The finite pairs, of a run of floats as large as `Bits`, that are at most `ulps` steps apart.
template <class Bits>
std::uint64_t within_steps(const std::byte* got, const std::byte* want, std::uint64_t ulps,
                           Bits infinity) {
  const Tag<Bits> tag;
  const auto sign = Set(tag, static_cast<Bits>(Bits{1} << (8 * sizeof(Bits) - 1)));
  const auto most = Set(tag, static_cast<Bits>(std::min<std::uint64_t>(ulps, Bits(~Bits{0}))));
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < run; i += Lanes(tag)) {
    const auto a = load_lanes(tag, got, i);
    const auto b = load_lanes(tag, want, i);
    const auto larger = Max(AndNot(sign, a), AndNot(sign, b));
    const auto smaller = Min(AndNot(sign, a), AndNot(sign, b));
    const auto steps =
        IfThenElse(TestBit(Xor(a, b), sign), Add(larger, smaller), Sub(larger, smaller));
    word |= bits_of(tag, AndNot(Gt(steps, most), Lt(larger, Set(tag, infinity)))) << i;
  }
  return word;
}

template <class T>
class Integers {
 public:
  explicit Integers(const Criterion&) {}

  std::uint64_t mark(const std::byte* got, const std::byte* want) {
    const Tag<T> tag;
    auto greatest = Load(Tag<Bits>(), greatest_.data());
    std::uint64_t word = 0;
    for (std::size_t i = 0; i < run; i += Lanes(tag)) {
      const auto a = load_lanes(tag, got, i);
      const auto b = load_lanes(tag, want, i);
      word |= bits_of(tag, Ne(a, b)) << i;
      const Tag<Bits> bits;
      greatest = Max(greatest, Sub(BitCast(bits, Max(a, b)), BitCast(bits, Min(a, b))));
    }
    Store(greatest, Tag<Bits>(), greatest_.data());
    return word;
  }

  /// There is nothing to do: mark() has noted all errors, since a right integer's error is 0.
  void note_errors(std::uint64_t) {}

  long double greatest() const { return std::ranges::max(greatest_); }

 private:
  using Bits = std::make_unsigned_t<T>;
  HWY_ALIGN_MAX std::array<Bits, run> greatest_{};
};

/// The 16-bit floats are judged as floats.
template <class T>
class Reals {
 public:
  explicit Reals(const Criterion& criterion)
      : criterion_(criterion),
        absolute_(narrow(criterion.tolerance.absolute)),
        relative_(narrow(criterion.tolerance.relative)),
        cap_(narrow(criterion.cap)),
        factor_(narrow(criterion.factor.real())),
        offset_(narrow(criterion.offset.real())),
        is_moved_(criterion.factor != 1.0 || criterion.offset != 0.0) {}

  HWY_INLINE std::uint64_t mark(const std::byte* got, const std::byte* want) {
    const auto absolute = Set(tag, absolute_);
    const auto relative = Set(tag, relative_);
    const auto cap = Set(tag, cap_);
    const auto factor = Set(tag, factor_);
    const auto offset = Set(tag, offset_);
    std::uint64_t right = 0;
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < run; i += Lanes(tag)) {
      const auto value = widen(got, i);
      const auto plain = widen(want, i);
      const auto expected = is_moved_ ? overflow(Add(Mul(plain, factor), offset)) : plain;
      const auto error = Abs(Sub(value, expected));
      const auto allowed = Min(cap, Add(absolute, Mul(relative, Min(Abs(expected), splat(most)))));
      const auto is_same = Or(Eq(value, expected), And(IsNaN(value), IsNaN(expected)));
      right |= bits_of(tag, Or(is_same, Le(error, allowed))) << i;
      Store(error, tag, &errors_[i]);
      Store(IfThenZeroElse(Eq(value, plain), Abs(expected)), tag, &sizes_[i]);
    }
    if (~right != 0 && criterion_.tolerance.nearby != 0) right |= within_nearby(got);
    if (~right != 0 && criterion_.tolerance.ulps != 0)
      right |=
          within_steps(got, want, criterion_.tolerance.ulps, std::bit_cast<Stored>(T(INFINITY)));
    return ~right;
  }

  /// Notes the errors of the run that was marked last. They are compared as integers, so that NaN
  /// is the greatest.
  HWY_INLINE void note_errors(std::uint64_t word) {
    auto greatest = Load(bits, greatest_.data());
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < run; i += Lanes(tag)) {
      const auto bytes = std::bit_cast<std::array<std::uint8_t, 8>>(word >> i);
      const auto error = BitCast(bits, Load(tag, &errors_[i]));
      greatest = Max(greatest, IfThenElseZero(LoadMaskBits(bits, bytes.data()), error));
    }
    Store(greatest, bits, greatest_.data());
  }

  long double greatest() const { return std::bit_cast<Wide>(std::ranges::max(greatest_)); }

 private:
  using Wide = std::conditional_t<sizeof(T) == 8, double, float>;
  using Bits = hwy::MakeSigned<Wide>;
  using Stored = hwy::UnsignedFromSize<sizeof(T)>;
  using Vector = hn::Vec<Tag<Wide>>;
  static constexpr Tag<Wide> tag{};
  static constexpr Tag<Bits> bits{};
  static constexpr double most = std::numeric_limits<Wide>::max();

  static Wide narrow(double value) { return static_cast<Wide>(std::clamp(value, -most, most)); }
  static HWY_INLINE Vector splat(double value) { return Set(tag, narrow(value)); }

  static HWY_INLINE Vector widen(const std::byte* from, std::size_t first) {
    if constexpr (sizeof(T) != 2) {
      return load_lanes(tag, from, first);
    } else {
      const auto raw = PromoteTo(bits, load_lanes(hn::Rebind<Stored, Tag<Wide>>(), from, first));
      if constexpr (std::is_same_v<T, BFloat16>) return BitCast(tag, hn::ShiftLeft<16>(raw));
      // Highway's own conversion knows no infinity or NaN on some targets.
      const auto size = And(raw, Set(bits, 0x7FFF));
      const auto bias =
          IfThenElse(Gt(size, Set(bits, 0x7BFF)), Set(bits, 224 << 23), Set(bits, 112 << 23));
      const auto subnormal = BitCast(bits, Mul(ConvertTo(tag, size), splat(0x1p-24)));
      const auto wide =
          IfThenElse(Lt(size, Set(bits, 0x400)), subnormal, Add(hn::ShiftLeft<13>(size), bias));
      return BitCast(tag, Or(wide, hn::ShiftLeft<16>(Xor(raw, size))));
    }
  }

  static HWY_INLINE Vector overflow(Vector value) {
    if constexpr (!std::is_same_v<T, Half>) return value;
    return IfThenElse(Ge(Abs(value), splat(65520)), CopySign(Inf(tag), value), value);
  }

  /// Estimates the geometric mean by averaging bit patterns: a float's bits are nearly its
  /// logarithm.
  HWY_INLINE double size_of_neighbours() const {
    auto sum = Zero(bits);
    std::size_t count = 0;
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < run; i += Lanes(tag)) {
      const auto size = Load(tag, &sizes_[i]);
      const auto counts = And(Gt(size, Zero(tag)), Le(size, splat(most)));
      sum = Add(sum, hn::ShiftRight<6>(BitCast(bits, IfThenElseZero(counts, size))));
      count += CountTrue(tag, counts);
    }
    if (count == 0) return criterion_.size_among_zeros;
    const Bits mean = GetLane(SumOfLanes(bits, sum)) / static_cast<Bits>(count);
    return std::bit_cast<Wide>(mean << 6);
  }

  HWY_INLINE std::uint64_t within_nearby(const std::byte* got) const {
    const auto allowed =
        splat(std::min(criterion_.cap, criterion_.tolerance.absolute +
                                           criterion_.tolerance.nearby * size_of_neighbours()));
    // As a float16, the poison is -0.022, which is as likely a result as any.
    const auto fill = std::is_same_v<T, Half> ? Zero(tag) : Set(tag, Wide{poisoned<T>()});
    std::uint64_t near = 0;
    std::uint64_t fills = 0;
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < run; i += Lanes(tag))
      near |= bits_of(tag, Le(Load(tag, &errors_[i]), allowed)) << i;
    if (near == 0 || criterion_.excuses_fills) return near;
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < run; i += Lanes(tag)) {
      const auto value = widen(got, i);
      fills |= bits_of(tag, Or(Eq(value, Zero(tag)), Eq(value, fill))) << i;
    }
    return near & ~fills;
  }

  HWY_ALIGN_MAX std::array<Wide, run> errors_{};
  HWY_ALIGN_MAX std::array<Wide, run> sizes_{};
  HWY_ALIGN_MAX std::array<Bits, run> greatest_{};
  Criterion criterion_;
  Wide absolute_, relative_, cap_, factor_, offset_;
  bool is_moved_;
};

/// Complex numbers are judged by the modulus, so a small part may have as much error as the large
/// one.
template <class Part>
class Complexes {
 public:
  explicit Complexes(const Criterion& criterion) : criterion_(criterion) {}

  std::uint64_t mark(const std::byte* got, const std::byte* want) {
    const Tolerance& tolerance = criterion_.tolerance;
    const bool is_moved = criterion_.factor != 1.0 || criterion_.offset != 0.0;
    std::uint64_t right = 0;
    for (std::size_t i = 0; i < run; ++i) {
      const Number value = at(got, i);
      const Number expected =
          is_moved ? at(want, i) * criterion_.factor + criterion_.offset : at(want, i);
      errors_[i] = modulus(value - expected);
      const double size = modulus(expected);
      sizes_[i] = value == at(want, i) ? 0 : size;
      const bool is_right = std::isfinite(errors_[i])
                                ? errors_[i] <= allowed(tolerance.relative * size)
                                : is_same(value, expected);
      right |= std::uint64_t{is_right} << i;
    }
    if (~right != 0 && tolerance.nearby != 0) right |= within_nearby(got);
    if (~right != 0 && tolerance.ulps != 0) right |= both_within_steps(got, want);
    return ~right;
  }

  void note_errors(std::uint64_t word) {
    for (std::size_t i = 0; i < run; ++i) {
      const auto error = std::bit_cast<std::uint64_t>(std::abs(errors_[i]));
      greatest_ = std::max(greatest_, (word >> i & 1) != 0 ? error : 0);
    }
  }

  long double greatest() const { return std::bit_cast<double>(greatest_); }

 private:
  using Number = std::complex<double>;
  using Stored = std::complex<Part>;

  static Number at(const std::byte* from, std::size_t index) {
    return load<Stored>(from + index * sizeof(Stored));
  }

  static bool is_same(Number a, Number b) {
    const auto is_nan = [](Number c) { return std::isnan(c.real()) || std::isnan(c.imag()); };
    return a == b || (is_nan(a) && is_nan(b));
  }

  double allowed(double share) const {
    return std::min(criterion_.cap, criterion_.tolerance.absolute + share);
  }

  std::uint64_t within_nearby(const std::byte* got) const {
    std::uint64_t sum = 0;
    std::uint64_t count = 0;
    for (const double size : sizes_) {
      const bool counts = size > 0 && std::isfinite(size);
      sum += counts ? std::bit_cast<std::uint64_t>(size) >> 6 : 0;
      count += counts;
    }
    const double size =
        count == 0 ? criterion_.size_among_zeros : std::bit_cast<double>(sum / count << 6);
    const double most = allowed(criterion_.tolerance.nearby * size);
    std::uint64_t word = 0;
    for (std::size_t i = 0; i < run; ++i) {
      const bool is_near =
          errors_[i] <= most &&
          (criterion_.excuses_fills ||
           (at(got, i) != 0.0 && at(got, i) != Number(poisoned<Part>(), poisoned<Part>())));
      word |= std::uint64_t{is_near} << i;
    }
    return word;
  }

  std::uint64_t both_within_steps(const std::byte* got, const std::byte* want) const {
    const auto infinity = std::bit_cast<hwy::MakeUnsigned<Part>>(Part{INFINITY});
    std::uint64_t word = 0;
    for (std::size_t first = 0; first < run; first += run / 2) {
      const std::size_t offset = first * sizeof(Stored);
      const std::uint64_t parts =
          within_steps(got + offset, want + offset, criterion_.tolerance.ulps, infinity);
      for (std::size_t i = 0; i < run / 2; ++i)
        word |= std::uint64_t{(parts >> 2 * i & 3) == 3} << (first + i);
    }
    return word;
  }

  std::array<double, run> errors_{};
  std::array<double, run> sizes_{};
  std::uint64_t greatest_ = 0;
  Criterion criterion_;
};

template <class T, class Judge>
void mark_runs(const Criterion& criterion, const std::byte* got, const std::byte* want,
               std::size_t count, std::uint64_t* words, long double* greatest) {
  constexpr std::size_t run_bytes = run * sizeof(T);
  Judge judge(criterion);
  std::array<std::byte, 2 * run_bytes> padded{};
  for (std::size_t first = 0; first < count; first += run, got += run_bytes, want += run_bytes) {
    const std::size_t length = std::min(run, count - first);
    if (length < run) {
      got = static_cast<std::byte*>(std::memcpy(padded.data(), got, length * sizeof(T)));
      want = static_cast<std::byte*>(std::memcpy(&padded[run_bytes], want, length * sizeof(T)));
    }
    // The loop does too much work for the hardware prefetcher to run far enough ahead.
    for (std::size_t line = 0; line < run_bytes && first + 16 * run < count; line += 64) {
      __builtin_prefetch(got + 15 * run_bytes + line);
      __builtin_prefetch(want + 15 * run_bytes + line);
    }
    const std::uint64_t word = judge.mark(got, want) & ~std::uint64_t{0} >> (run - length);
    if (greatest && word != 0) judge.note_errors(word);
    *words++ = word;
  }
  if (greatest) *greatest = judge.greatest();
}

void mark_any(const Criterion& criterion, NumberType type, const std::byte* got,
              const std::byte* want, std::size_t count, std::uint64_t* words,
              long double* greatest) {
  visit_type(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      mark_runs<T, Integers<T>>(criterion, got, want, count, words, greatest);
    } else if constexpr (requires { typename T::value_type; }) {
      mark_runs<T, Complexes<typename T::value_type>>(criterion, got, want, count, words, greatest);
    } else {
      mark_runs<T, Reals<T>>(criterion, got, want, count, words, greatest);
    }
  });
}

}  // namespace ferry::comparison::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ferry::comparison {

HWY_EXPORT(mark_any);

void mark(const Criterion& criterion, NumberType type, const std::byte* got, const std::byte* want,
          std::size_t count, std::uint64_t* words, long double* greatest) {
  HWY_DYNAMIC_DISPATCH(mark_any)(criterion, type, got, want, count, words, greatest);
}

}  // namespace ferry::comparison
#endif
