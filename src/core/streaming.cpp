#include "core/streaming.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "core/thread_pool.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/streaming.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ferry::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void stream_lines(std::byte* to, const std::byte* from, std::size_t bytes) {
  const hn::CappedTag<std::uint8_t, cache_line> tag;
  for (std::size_t i = 0; i < bytes; i += Lanes(tag)) {
    Stream(LoadU(tag, reinterpret_cast<const std::uint8_t*>(from + i)), tag,
           reinterpret_cast<std::uint8_t*>(to + i));
  }
}

}  // namespace ferry::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ferry {

HWY_EXPORT(stream_lines);

void stream_copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  const std::size_t head = std::min(bytes, gap_to(cache_line, reinterpret_cast<std::size_t>(to)));
#ifdef __SANITIZE_THREAD__
  const std::size_t lines = 0;  // ThreadSanitizer does not see streaming stores.
#else
  const std::size_t lines = (bytes - head) / cache_line * cache_line;
#endif
  std::memcpy(to, from, head);
  HWY_DYNAMIC_DISPATCH(stream_lines)(to + head, from + head, lines);
  std::memcpy(to + head + lines, from + head + lines, bytes - head - lines);
}

void finish_streaming() { hwy::FlushStream(); }

#ifdef __x86_64__
// Highway has only clflush, which is many times slower on Intel's processors.
__attribute__((target("clflushopt"))) void evict(const std::byte* lines, std::size_t bytes) {
  static const bool is_supported = [] {
    std::array<unsigned, 4> words{};
    auto& [eax, ebx, ecx, edx] = words;
    return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx & bit_CLFLUSHOPT) != 0;
  }();
  if (!is_supported) return;
  for (std::size_t i = 0; i < bytes; i += cache_line)
    _mm_clflushopt(const_cast<std::byte*>(lines + i));
}
#else
void evict(const std::byte*, std::size_t) {}
#endif

void parallel_copy(void* to, const void* from, std::size_t bytes) {
  parallel_pieces(bytes, 512 * kib, [&](std::size_t begin, std::size_t end) {
    auto* const target = static_cast<std::byte*>(to) + begin;
    const auto* const source = static_cast<const std::byte*>(from) + begin;
    if (worth_streaming(bytes)) {
      stream_copy(target, source, end - begin);
      finish_streaming();
    } else {
      std::memcpy(target, source, end - begin);
    }
  });
}

}  // namespace ferry
#endif
