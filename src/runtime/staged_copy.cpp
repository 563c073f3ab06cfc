#include "runtime/staged_copy.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "core/host.hpp"
#include "core/streaming.hpp"
#include "core/thread_pool.hpp"

namespace ferry::detail {
namespace {

// A core copies 3 to 5 GB/s, so this many fill the bus.
constexpr std::size_t max_threads = 14;

/// The bus moves chunks, which are large to save calls to the driver. Threads move pieces of
/// chunks, which are small so that all threads can work on one chunk. Chunk k goes through the
/// pinned slot k % slots().
class Pipeline {
 public:
  struct Piece {
    std::size_t chunk;
    std::size_t offset;  // Where the piece starts in the whole copy.
    std::span<std::byte> pinned;
  };

  Pipeline(Way way, backend::Queue& queue, const StagingRing::Lease& ring, const DeviceRows& device)
      : way_(way),
        queue_(queue),
        ring_(ring),
        device_(device),
        slot_bytes_(std::clamp(std::bit_floor(std::min(device.bytes / 16, ring.bytes() / 4)),
                               max_staged_width, StagingRing::block_bytes)),
        chunk_bytes_(slot_bytes_ / device.width * device.width),
        slots_(ring.bytes() / slot_bytes_) {}

  std::size_t slots() const { return slots_.size(); }
  std::size_t chunks() const { return divide_up(device_.bytes, chunk_bytes_); }
  std::size_t threads() const {
    return std::min(
        {thread_count(), max_threads, divide_up(device_.bytes, 2 * staged_piece_bytes)});
  }

  /// Calls `move` for each piece. Pieces are taken in order, so a piece can only wait for one that
  /// another thread already has, and no deadlock is possible.
  void run(const std::function<void(const Piece&)>& move) {
    try {
      parallel_for(threads(), [&](std::size_t thread) {
        try {
          if (thread == 0 && way_ == Way::down) submit(0, slots());
          while (const std::optional<Piece> piece = take_piece()) move(*piece);
        } catch (const Abandoned&) {
          // The thread that failed reports why.
        } catch (...) {
          has_failed_ = true;
          throw;
        }
      });
    } catch (...) {
      queue_.finish();  // The bus must be done with the slots before another copy has them.
      throw;
    }
    queue_.finish();
  }

  /// Records that the piece is done, and returns whether that completes its chunk.
  bool finish(const Piece& piece) {
    finish_streaming();
    std::atomic<std::size_t>& moved = slot_of(piece.chunk).bytes_moved;
    const std::size_t so_far = moved += piece.pinned.size();
    if (so_far < bytes_in(piece.chunk)) return false;
    moved = 0;
    return true;
  }

  /// Queues the transfers of chunks [begin, end). Threads that contend in the driver put one
  /// another to sleep, which costs ten times as much as the calls. So one thread submits for all,
  /// and the others go on copying.
  void submit(std::size_t begin, std::size_t end) {
    std::unique_lock lock(mutex_);
    for (std::size_t chunk = begin; chunk < std::min(end, chunks()); ++chunk)
      ready_.push_back(chunk);
    if (std::exchange(is_submitting_, true)) return;
    while (!ready_.empty()) {
      const std::size_t chunk = ready_.front();
      ready_.pop_front();
      lock.unlock();
      enqueue(chunk);
      lock.lock();
    }
    is_submitting_ = false;
  }

  /// Waits until the bus has moved the chunk. Only one thread asks the driver, to avoid contention
  /// for the driver's lock.
  void await(std::size_t chunk) {
    Slot& slot = slot_of(chunk);
    wait_until(slot.queued, chunk + 1);
    if (slot.awaited.exchange(chunk + 1) != chunk + 1) {
      slot.event->wait();
      slot.arrived = chunk + 1;
    }
    wait_until(slot.arrived, chunk + 1);
  }

 private:
  struct Abandoned {};

  struct alignas(cache_line) Slot {
    // Each holds 1 + the index of the last chunk that has reached that stage.
    std::atomic<std::size_t> queued, awaited, arrived;
    std::atomic<std::size_t> bytes_moved;
    std::unique_ptr<backend::Event> event;
  };

  std::optional<Piece> take_piece() {
    const std::size_t per_chunk = divide_up(chunk_bytes_, staged_piece_bytes);
    const std::size_t index = next_piece_++;
    const std::size_t chunk = index / per_chunk;
    const std::size_t start = index % per_chunk * staged_piece_bytes;
    if (has_failed_ || chunk >= chunks() || start >= bytes_in(chunk)) return {};
    return Piece{chunk,
                 chunk * chunk_bytes_ + start,
                 {pinned(chunk) + start, std::min(staged_piece_bytes, bytes_in(chunk) - start)}};
  }

  /// Yields at first, because a normal wait is about as short as waking a thread. It sleeps only
  /// when the wait is unusually long.
  void wait_until(const std::atomic<std::size_t>& progress, std::size_t goal) const {
    for (std::size_t tries = 0; progress < goal; ++tries) {
      if (has_failed_) throw Abandoned();
      tries < 1000 ? std::this_thread::yield()
                   : std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }

  void enqueue(std::size_t chunk) {
    const std::size_t rows = rows_in(chunk);
    const std::size_t width = device_.width;
    const bool is_strided = device_.pitch != width;
    if (way_ == Way::down) {
      is_strided
          ? queue_.download_rows(pinned(chunk), span_of(chunk), {rows, width, width, device_.pitch})
          : queue_.download(pinned(chunk), span_of(chunk));
    } else {
      is_strided
          ? queue_.upload_rows(span_of(chunk), pinned(chunk), {rows, width, device_.pitch, width})
          : queue_.upload(span_of(chunk), pinned(chunk));
      if (chunk + slots() >= chunks()) return;  // No one waits for its slot.
    }
    slot_of(chunk).event = queue_.record();
    slot_of(chunk).queued = chunk + 1;
  }

  Slot& slot_of(std::size_t chunk) { return slots_[chunk % slots()]; }
  std::byte* pinned(std::size_t chunk) const { return ring_.at(chunk % slots() * slot_bytes_); }
  std::size_t bytes_in(std::size_t chunk) const {
    return std::min(chunk_bytes_, device_.bytes - chunk * chunk_bytes_);
  }
  std::size_t rows_in(std::size_t chunk) const { return bytes_in(chunk) / device_.width; }
  backend::Span span_of(std::size_t chunk) const {
    const std::size_t first_row = chunk * chunk_bytes_ / device_.width;
    return {device_.span.memory, device_.span.offset + first_row * device_.pitch,
            (rows_in(chunk) - 1) * device_.pitch + device_.width};
  }

  const Way way_;
  backend::Queue& queue_;
  const StagingRing::Lease& ring_;
  const DeviceRows& device_;
  const std::size_t slot_bytes_;
  const std::size_t chunk_bytes_;
  std::vector<Slot> slots_;
  std::atomic<std::size_t> next_piece_ = 0;
  std::atomic<bool> has_failed_ = false;

  std::mutex mutex_;
  std::deque<std::size_t> ready_;
  bool is_submitting_ = false;
};

}  // namespace

bool is_worth_staging(Way way, std::size_t bytes) {
  if (thread_count() >= 4) return bytes >= 4 * mib;
  // The driver uploads as fast as one thread does, and downloads as fast as two.
  return way == Way::up && thread_count() > 1 && bytes >= 16 * mib;
}

void upload_staged(backend::Queue& queue, const StagingRing::Lease& ring, const DeviceRows& to,
                   const Pack& pack) {
  Pipeline pipeline(Way::up, queue, ring, to);
  pipeline.run([&](const Pipeline::Piece& piece) {
    thread_local std::vector<std::byte> scratch(staged_piece_bytes);
    const std::byte* const bytes =
        pack(piece.offset, std::span(scratch).first(piece.pinned.size()));
    if (piece.chunk >= pipeline.slots()) pipeline.await(piece.chunk - pipeline.slots());
    // Streaming stores bypass the core's cache, from which the bus reads at a third of the speed.
    stream_copy(piece.pinned.data(), bytes, piece.pinned.size());
    if (pipeline.finish(piece)) pipeline.submit(piece.chunk, piece.chunk + 1);
  });
}

void download_staged(backend::Queue& queue, const StagingRing::Lease& ring, const DeviceRows& from,
                     const Unpack& unpack) {
  Pipeline pipeline(Way::down, queue, ring, from);
  // The bus writes at half its speed to lines that a core's cache still holds from the last round.
  // A large ring pushes them out by itself, so they are evicted by hand, at a third of a thread's
  // time, only when the ring is small.
  const bool stays_cached = ring.bytes() < pipeline.threads() * core_cache_bytes() * 3 / 2;
  pipeline.run([&](const Pipeline::Piece& piece) {
    pipeline.await(piece.chunk);
    const std::size_t step = stays_cached ? 4 * kib : staged_piece_bytes;
    for (std::size_t done = 0; done < piece.pinned.size(); done += step) {
      const std::span part = piece.pinned.subspan(done, std::min(step, piece.pinned.size() - done));
      unpack(piece.offset + done, part);
      if (stays_cached) evict(part.data(), part.size());
    }
    const std::size_t next = piece.chunk + pipeline.slots();
    if (pipeline.finish(piece)) pipeline.submit(next, next + 1);
  });
}

}  // namespace ferry::detail
