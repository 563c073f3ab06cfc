#include "ops/permute/host_runs.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "core/streaming.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/permute/host_runs.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ferry::ops::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t piece_bytes = 512;
constexpr std::size_t lead_bytes = 3 * kib;  // About what memory delivers during one miss.

using Bytes = hn::CappedTag<std::uint8_t, cache_line>;

HWY_INLINE auto load(const std::byte* from) {
  return LoadU(Bytes(), reinterpret_cast<const std::uint8_t*>(from));
}

/// Quicker than a call, for a few lines.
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

/// Goes through a tile's runs in the input, piece by piece.
class Reader {
 public:
  explicit Reader(const Arriving& runs) : runs_(runs) {}

  bool is_done() const { return run_ == runs_.offsets.size(); }

  HWY_INLINE std::size_t prefetch() {
    const std::byte* const from = source();
    const std::size_t bytes = advance();
    for (std::size_t i = 0; i < bytes; i += cache_line) hwy::Prefetch(from + i);
    hwy::Prefetch(from + bytes - 1);
    return bytes;
  }

  HWY_INLINE std::size_t fetch() {
    const std::byte* const from = source();
    std::byte* const to = runs_.stage + run_ * runs_.pitch + at_;
    const std::size_t bytes = advance();
    copy(to, from, bytes);
    return bytes;
  }

 private:
  HWY_INLINE const std::byte* source() const { return runs_.start + runs_.offsets[run_] + at_; }

  HWY_INLINE std::size_t advance() {
    const std::size_t rest = runs_.bytes - at_;
    if (rest >= 2 * piece_bytes) {
      at_ += piece_bytes;
      return piece_bytes;
    }
    ++run_;
    at_ = 0;
    return rest;
  }

  Arriving runs_;
  std::size_t run_ = 0;
  std::size_t at_ = 0;
};

/// Goes through a tile's share of its runs in the output, piece by piece.
class Writer {
 public:
  explicit Writer(const Leaving& runs) : runs_(runs) {}

  bool is_done() const { return at_ == end_ && run_ == runs_.offsets.size(); }

  HWY_INLINE std::size_t store() {
    if (at_ == end_) begin_run();
    const std::size_t bytes = end_ - at_ >= 2 * piece_bytes ? piece_bytes : end_ - at_;
    auto* const target = reinterpret_cast<std::uint8_t*>(to_ + at_);
    const std::byte* const source = from_ + at_;
    for (std::size_t i = 0; i < bytes; i += Lanes(Bytes()))
      Stream(load(source + i), Bytes(), target + i);
    at_ += bytes;
    return bytes;
  }

 private:
  HWY_INLINE std::size_t next_line(std::size_t offset) const {
    return offset + gap_to(cache_line, reinterpret_cast<std::uintptr_t>(to_) + offset);
  }

  /// Stores what is not to be streamed.
  HWY_INLINE void begin_run() {
    from_ = runs_.stage + run_ * runs_.pitch;
    to_ = runs_.start + runs_.offsets[run_++];
    const std::size_t begin = runs_.shares_start ? next_line(0) : 0;
    const std::size_t end =
        runs_.shares_end_from != 0 ? next_line(runs_.shares_end_from) : runs_.bytes;
    at_ = runs_.streams ? std::min(next_line(begin), end) : end;
    end_ = end - (end - at_) % cache_line;
    copy(to_ + begin, from_ + begin, at_ - begin);
    copy(to_ + end_, from_ + end_, end - end_);
  }

  Leaving runs_;
  std::size_t run_ = 0;
  const std::byte* from_ = nullptr;
  std::byte* to_ = nullptr;
  std::size_t at_ = 0;
  std::size_t end_ = 0;
};

void exchange(const Arriving& arriving, const Leaving& leaving) {
  // The hardware's prefetcher does not follow a jump to the next run.
  Reader scout(arriving);
  for (std::size_t ahead = 0; ahead < lead_bytes && !scout.is_done();) ahead += scout.prefetch();

  Reader reader(arriving);
  Writer writer(leaving);
  for (std::size_t read = 0, written = 0; !reader.is_done();) {
    if (!scout.is_done()) scout.prefetch();
    read += reader.fetch();
    while (written < read && !writer.is_done()) written += writer.store();
  }
  while (!writer.is_done()) writer.store();
}

}  // namespace ferry::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ferry::ops {

HWY_EXPORT(exchange);

void exchange_runs(const Arriving& arriving, const Leaving& leaving) {
  HWY_DYNAMIC_DISPATCH(exchange)(arriving, leaving);
}

}  // namespace ferry::ops
#endif
