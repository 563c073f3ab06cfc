// Plain loops, which the compiler makes into vectors for each of Highway's targets. A vector holds
// different results, so its width does not change the order of any sum.
#include "ops/reduce/cpu_folds.hpp"

#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/reduce/cpu_folds.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ferry::ops::HWY_NAMESPACE {

template <class T, Reduction How, bool IsDot = false>
struct Folder {
  static HWY_INLINE T combine(T a, T b) {
    // NOLINTBEGIN(misc-redundant-expression): only a NaN differs from itself.
    if constexpr (How == Reduction::min) return ((a < b) | (a != a)) ? a : b;
    if constexpr (How == Reduction::max) return ((a > b) | (a != a)) ? a : b;
    // NOLINTEND(misc-redundant-expression)
    return a + b;
  }

  static HWY_INLINE T term(const T* x, const T* y, std::size_t at) {
    return IsDot ? x[at] * y[at] : x[at];
  }

  template <std::size_t Terms>
  static HWY_INLINE T pairwise(const T* x, const T* y, std::size_t at, std::size_t pitch) {
    if constexpr (Terms == 1) {
      return term(x, y, at);
    } else {
      constexpr std::size_t half = Terms / 2;
      return combine(pairwise<half>(x, y, at, pitch),
                     pairwise<half>(x, y, at + half * pitch, pitch));
    }
  }

  static HWY_INLINE void fold_row(T* HWY_RESTRICT to, const T* x, const T* y, std::size_t start,
                                  std::size_t terms, std::size_t pitch, std::size_t width) {
    if (terms == most_terms) {
      for (std::size_t j = 0; j < width; ++j) to[j] = pairwise<most_terms>(x, y, start + j, pitch);
      return;
    }
    for (std::size_t j = 0; j < width; ++j) to[j] = term(x, y, start + j);
    for (std::size_t i = 1; i < terms; ++i) {
      for (std::size_t j = 0; j < width; ++j)
        to[j] = combine(to[j], term(x, y, start + i * pitch + j));
    }
  }

  static HWY_INLINE void fold_run(T* HWY_RESTRICT to, const T* x, const T* y, std::size_t start) {
    // std::array is not compiled for each of Highway's targets, so this is a plain array.
    T totals[run_width];  // NOLINT(modernize-avoid-c-arrays)
    for (std::size_t j = 0; j < run_width; ++j) totals[j] = term(x, y, start + j);
    for (std::size_t at = start + run_width; at < start + run_terms * run_width; at += run_width) {
#pragma GCC unroll 32
      for (std::size_t j = 0; j < run_width; ++j)
        totals[j] = combine(totals[j], term(x, y, at + j));
    }
    for (std::size_t j = 0; j < run_width; ++j) to[j] = totals[j];
  }

  static void run(std::byte* to_bytes, const std::byte* x_bytes, const std::byte* y_bytes,
                  Fold job) {
    auto* const to = reinterpret_cast<T*>(to_bytes);
    const auto* const x = reinterpret_cast<const T*>(x_bytes);
    const auto* const y = reinterpret_cast<const T*>(y_bytes);
    if (job.terms == run_terms) {
      for (std::size_t r = 0; r < job.repeats; ++r)
        fold_run(to + r * job.to_pitch, x, y, r * job.from_pitch);
      return;
    }
    constexpr std::size_t least_for_vectors = 8;
    if (job.width >= least_for_vectors) {
      for (std::size_t r = 0; r < job.repeats; ++r)
        fold_row(to + r * job.to_pitch, x, y, r * job.from_pitch, job.terms, job.term_pitch,
                 job.width);
      return;
    }
    for (std::size_t j = 0; j < job.width; ++j) {
      for (std::size_t r = 0, at = j; r < job.repeats; ++r, at += job.from_pitch) {
        T total = term(x, y, at);
#pragma GCC unroll 8
        for (std::size_t i = 1; i < most_terms; ++i) {
          if (i >= job.terms) break;
          total = combine(total, term(x, y, at + i * job.term_pitch));
        }
        to[r * job.to_pitch + j] = total;
      }
    }
  }
};

template <class T>
void fold_as(std::byte* to, const std::byte* x, const std::byte* y, const Fold& job) {
  using enum Reduction;
  if (job.reduction == min) return Folder<T, min>::run(to, x, y, job);
  if (job.reduction == max) return Folder<T, max>::run(to, x, y, job);
  if constexpr (!std::is_same_v<T, std::int64_t>)
    y ? Folder<T, sum, true>::run(to, x, y, job) : Folder<T, sum>::run(to, x, y, job);
}

void fold_any(std::byte* to, const std::byte* x, const std::byte* y, const Fold& job) {
  switch (job.type) {
    case NumberType::float32: return fold_as<float>(to, x, y, job);
    case NumberType::float64: return fold_as<double>(to, x, y, job);
    case NumberType::int64: return fold_as<std::int64_t>(to, x, y, job);
    default: return fold_as<std::uint64_t>(to, x, y, job);
  }
}

}  // namespace ferry::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ferry::ops {

HWY_EXPORT(fold_any);

void fold(std::byte* to, const std::byte* x, const std::byte* y, const Fold& job) {
  HWY_DYNAMIC_DISPATCH(fold_any)(to, x, y, job);
}

}  // namespace ferry::ops
#endif
