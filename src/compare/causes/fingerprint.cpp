#include "compare/causes/fingerprint.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compare/causes/fingerprint.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ferry::comparison::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Keys = hn::ScalableTag<std::uint64_t>;

/// Multiplies each lane's halves, which every target does quickly.
HWY_INLINE hn::Vec<Keys> stir(hn::Vec<Keys> keys, std::uint64_t salt) {
  const hn::CappedTag<std::uint32_t, 2 * MaxLanes(Keys())> halves;
  const auto salted = Xor(keys, Set(Keys(), salt));
  const auto high = hn::ShiftRight<32>(salted);
  return Add(MulEven(BitCast(halves, salted), BitCast(halves, high)),
             Or(high, hn::ShiftLeft<32>(salted)));
}

/// SumOfLanes adds as signed numbers under g++ and AVX-512, and these sums wrap.
HWY_INLINE std::uint64_t sum_of(hn::Vec<Keys> keys) {
  std::array<std::uint64_t, MaxLanes(Keys())> lanes{};
  StoreU(keys, Keys(), lanes.data());
  return std::reduce(lanes.begin(), lanes.end());
}

template <class Bits>
HWY_INLINE std::uint64_t key_of(Bits bits) {
  if constexpr (sizeof(Bits) <= 8) {
    return bits;
  } else {
    return static_cast<std::uint64_t>(bits) ^
           std::rotl(static_cast<std::uint64_t>(bits >> 64) * 0xD1342543DE82EF95, 29);
  }
}

template <class Bits>
Fingerprints fingerprint_as(const std::byte* from, std::size_t count, const std::uint64_t* marks) {
  const Keys tag;
  auto of_all = Zero(tag);
  auto of_marked = Zero(tag);
  HWY_ALIGN_MAX std::array<std::uint64_t, 64> keys{};
  std::array<Bits, 64> last_run{};
  for (std::size_t first = 0; first < count; first += 64, from += sizeof last_run, ++marks) {
    if (count - first < 64)
      from = static_cast<std::byte*>(
          std::memcpy(last_run.data(), from, (count - first) * sizeof(Bits)));
    for (std::size_t line = 0; line < sizeof last_run && first + 1024 < count; line += 64)
      __builtin_prefetch(from + 15 * sizeof last_run + line);
    for (std::size_t i = 0; i < 64; ++i) keys[i] = key_of(load<Bits>(from + i * sizeof(Bits)));
    auto bits = Set(tag, *marks) >> Iota(tag, 0);
    for (std::size_t i = 0; i < 64; i += Lanes(tag)) {
      const auto hash =
          stir(stir(stir(Load(tag, &keys[i]), 0x9E3779B97F4A7C15), 0xAF251AF3B0F025B5),
               0xC2B2AE3D27D4EB4F);
      of_all = Add(of_all, hash);
      of_marked = Add(of_marked, IfThenElseZero(TestBit(bits, Set(tag, 1)), hash));
      bits = hn::ShiftRight<MaxLanes(Keys())>(bits);
    }
  }
  return {sum_of(of_all), sum_of(of_marked)};
}

Fingerprints fingerprint_any(std::size_t element_bytes, const std::byte* from, std::size_t count,
                             const std::uint64_t* marks) {
  return visit_bits(element_bytes,
                    [&]<class Bits>(Bits) { return fingerprint_as<Bits>(from, count, marks); });
}

}  // namespace ferry::comparison::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ferry::comparison {

HWY_EXPORT(fingerprint_any);

Fingerprints fingerprint(const Numbers& numbers, std::size_t first, std::size_t last,
                         const std::uint64_t* marks) {
  return HWY_DYNAMIC_DISPATCH(fingerprint_any)(numbers.element_bytes, numbers.at(first),
                                               last - first, marks + first / 64);
}

}  // namespace ferry::comparison
#endif
