#include <algorithm>
#include <cmath>
#include <ferry/compare.hpp>
#include <limits>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/element.hpp"
#include "core/thread_pool.hpp"

namespace ferry {
namespace {

constexpr std::size_t piece_bytes = 256 * kib;

template <class T>
bool matches(T got, T want, Tolerance tolerance) {
  if (got == want) return true;
  if constexpr (std::floating_point<T>) {
    if (!std::isfinite(got) || !std::isfinite(want)) return std::isnan(got) && std::isnan(want);
    return std::abs(double{got} - double{want}) <=
           tolerance.absolute + tolerance.relative * std::abs(double{want});
  }
  return false;
}

bool is_worse(const Mismatch& a, const Mismatch& b) {
  const long double error_a = std::abs(a.got - a.want);
  const long double error_b = std::abs(b.got - b.want);
  return !std::isnan(error_b) && (std::isnan(error_a) || error_a > error_b);
}

/// Folds in mismatches that come after those already in `report`.
void absorb(Report& report, std::size_t count, const Mismatch& first, const Mismatch& worst) {
  report.mismatches += count;
  if (!report.first) report.first = first;
  if (!report.worst || is_worse(worst, *report.worst)) report.worst = worst;
}

template <class T>
void compare_elements(Report& report, const std::byte* got, const std::byte* want,
                      Tolerance tolerance) {
  constexpr std::size_t piece = piece_bytes / sizeof(T);
  const std::size_t count = std::min(report.got_size, report.want_size);
  std::vector<Report> parts(divide_up(count, piece));
  parallel_pieces(count, piece, [&](std::size_t begin, std::size_t end) {
    const std::size_t at = begin * sizeof(T);
    if (std::memcmp(got + at, want + at, (end - begin) * sizeof(T)) == 0) return;
    for (std::size_t i = begin; i < end; ++i) {
      const auto a = load<T>(got + i * sizeof(T));
      const auto b = load<T>(want + i * sizeof(T));
      if (matches(a, b, tolerance)) continue;
      const Mismatch mismatch{i, static_cast<long double>(a), static_cast<long double>(b)};
      absorb(parts[begin / piece], 1, mismatch, mismatch);
    }
  });
  for (const Report& part : parts) {
    if (part.first && part.worst) absorb(report, part.mismatches, *part.first, *part.worst);
  }
}

}  // namespace

Report detail::compare(ElementType type, std::span<const std::byte> got,
                       std::span<const std::byte> want, Tolerance tolerance) {
  for (const double bound : {tolerance.relative, tolerance.absolute}) {
    if (!std::isfinite(bound) || bound < 0) {
      refuse(fmt::format("a tolerance must be finite and not negative, and one is {}", bound));
    }
  }
  Report report{type, got.size() / type.size, want.size() / type.size};
  visit_number(
      type, [&]<class T>(T) { compare_elements<T>(report, got.data(), want.data(), tolerance); });
  return report;
}

}  // namespace ferry
