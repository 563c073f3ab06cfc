#include "ops/permute/host_runs.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "core/streaming.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/permute/host_runs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ferry::ops::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t piece_bytes = 512;

using Bytes = hn::CappedTag<std::uint8_t, cache_line>;

HWY_INLINE auto load(const std::byte* from) {
  return LoadU(Bytes(), reinterpret_cast<const std::uint8_t*>(from));
}

/// For a few cache lines, this is quicker than calling memcpy.
HWY_INLINE void copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  const std::size_t lanes = Lanes(Bytes());
  if (bytes < lanes) {
    if (bytes != 0) std::memcpy(to, from, bytes);
    return;
  }
  auto* const target = reinterpret_cast<std::uint8_t*>(to);
  for (std::size_t i = 0; i < bytes - lanes; i += lanes)
    StoreU(load(from + i), Bytes(), target + i);
  StoreU(load(from + bytes - lanes), Bytes(), target + bytes - lanes);
}

void fetch(const Arriving& runs) {
  for (std::size_t run = 0; run < runs.offsets.size(); ++run)
    copy(runs.stage + run * runs.pitch, runs.start + runs.offsets[run], runs.bytes);
}

void store(const Leaving& runs, Scout& scout, double ratio) {
  for (std::size_t run = 0; run < runs.offsets.size(); ++run) {
    const std::byte* const from = runs.stage + run * runs.pitch;
    std::byte* const to = runs.start + runs.offsets[run];
    const auto next_line = [&](std::size_t offset) {
      return offset + gap_to(cache_line, reinterpret_cast<std::uintptr_t>(to) + offset);
    };
    const std::size_t begin = runs.shares_start ? next_line(0) : 0;
    const std::size_t end =
        runs.shares_end_from != 0 ? next_line(runs.shares_end_from) : runs.bytes;
    const std::size_t lines_begin = runs.streams ? std::min(next_line(begin), end) : end;
    const std::size_t lines_end = end - (end - lines_begin) % cache_line;
    const std::size_t plain = (lines_begin - begin) + (end - lines_end);
    if (plain != 0) {
      copy(to + begin, from + begin, lines_begin - begin);
      copy(to + lines_end, from + lines_end, end - lines_end);
      scout.prefetch(static_cast<std::size_t>(static_cast<double>(plain) * ratio));
    }
    for (std::size_t piece = lines_begin; piece < lines_end; piece += piece_bytes) {
      const std::size_t bytes = std::min(piece_bytes, lines_end - piece);
      for (std::size_t i = piece; i < piece + bytes; i += Lanes(Bytes()))
        Stream(load(from + i), Bytes(), reinterpret_cast<std::uint8_t*>(to + i));
      scout.prefetch(static_cast<std::size_t>(static_cast<double>(bytes) * ratio));
    }
  }
}

}  // namespace ferry::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ferry::ops {

HWY_EXPORT(fetch);
HWY_EXPORT(store);

void Scout::prefetch(std::size_t bytes) {
  constexpr std::size_t streams = 8;
  constexpr int to_l2 = 2;
  const std::size_t runs = runs_.offsets.size();
  for (owed_ += static_cast<std::ptrdiff_t>(bytes); owed_ > 0 && run_ < runs;) {
    const std::size_t band = std::min(streams, runs - run_);
    // The last byte may be in one more line, if a run starts inside one.
    const std::byte* const column = runs_.start + std::min(at_, runs_.bytes - 1);
    for (const std::size_t offset : runs_.offsets.subspan(run_, band))
      __builtin_prefetch(column + offset, 0, to_l2);
    if (at_ < runs_.bytes) {
      owed_ -= static_cast<std::ptrdiff_t>(band * std::min(cache_line, runs_.bytes - at_));
      at_ += cache_line;
    } else {
      run_ += band;
      at_ = 0;
    }
  }
}

void fetch_runs(const Arriving& runs) { HWY_DYNAMIC_DISPATCH(fetch)(runs); }

void store_runs(const Leaving& runs, Scout& scout, double ratio) {
  HWY_DYNAMIC_DISPATCH(store)(runs, scout, ratio);
}

}  // namespace ferry::ops
#endif
