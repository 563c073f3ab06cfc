#include "ops/add/cpu.hpp"

#include <algorithm>
#include <cstdint>

#include "core/element.hpp"
#include "core/streaming.hpp"
#include "core/thread_pool.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/add/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ferry::ops::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
void add_as(std::byte* sum_bytes, const std::byte* a_bytes, const std::byte* b_bytes,
            std::size_t count, bool stream) {
  auto* const sum = reinterpret_cast<T*>(sum_bytes);
  const auto* const a = reinterpret_cast<const T*>(a_bytes);
  const auto* const b = reinterpret_cast<const T*>(b_bytes);
  const hn::CappedTag<T, cache_line / sizeof(T)> tag;

  const std::size_t head = gap_to(cache_line, reinterpret_cast<std::size_t>(sum)) / sizeof(T);
  std::size_t i = 0;
  for (; i < std::min(head, count); ++i) sum[i] = static_cast<T>(a[i] + b[i]);
  for (; i + Lanes(tag) <= count; i += Lanes(tag)) {
    const auto total = Add(LoadU(tag, a + i), LoadU(tag, b + i));
    stream ? Stream(total, tag, sum + i) : Store(total, tag, sum + i);
  }
  for (; i < count; ++i) sum[i] = static_cast<T>(a[i] + b[i]);
  if (stream) finish_streaming();
}

/// Integers are added as unsigned, which wraps and gives the same bits.
void add_piece(std::byte* sum, const std::byte* a, const std::byte* b, std::size_t count,
               ElementType type, bool stream) {
  const bool is_float = type.kind == ElementType::Kind::floating;
  const auto add = is_float         ? (type.size == 4 ? add_as<float> : add_as<double>)
                   : type.size == 1 ? add_as<std::uint8_t>
                   : type.size == 2 ? add_as<std::uint16_t>
                   : type.size == 4 ? add_as<std::uint32_t>
                                    : add_as<std::uint64_t>;
  add(sum, a, b, count, stream);
}

}  // namespace ferry::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ferry::ops {

HWY_EXPORT(add_piece);

void add_on_cpu(std::byte* sum, const std::byte* a, const std::byte* b, std::size_t count,
                ElementType type) {
  const std::size_t bytes = count * type.size;
  // In place, the lines are in the cache already and streaming would only evict them.
  const bool stream = worth_streaming(bytes) && sum != a && sum != b;
  parallel_pieces(bytes, 512 * kib, [&](std::size_t begin, std::size_t end) {
    const auto add = HWY_DYNAMIC_DISPATCH(add_piece);
    add(sum + begin, a + begin, b + begin, (end - begin) / type.size, type, stream);
  });
}

}  // namespace ferry::ops
#endif
