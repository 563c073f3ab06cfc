#pragma once

#include <cstddef>

#include "core/arithmetic.hpp"

// An ordinary store first reads its cache line from memory. A streaming store of a whole line does
// not, which saves a third of a copy's traffic but leaves the result out of the cache.
namespace ferry {

constexpr std::size_t cache_line = 64;

/// Whether an output of this size would have left the cache before its next use anyway.
constexpr bool worth_streaming(std::size_t output_bytes) { return output_bytes >= 4 * mib; }

/// memcpy with streaming stores. Other threads may not see them before finish_streaming().
void stream_copy(std::byte* to, const std::byte* from, std::size_t bytes);
void finish_streaming();

/// Drops whole lines from every cache, where the processor has a quick way to.
void evict(const std::byte* lines, std::size_t bytes);

/// memcpy on all threads, streaming where that pays.
void parallel_copy(void* to, const void* from, std::size_t bytes);

}  // namespace ferry
