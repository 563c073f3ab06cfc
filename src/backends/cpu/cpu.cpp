#include "backends/cpu/cpu.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <utility>

#include "backends/cpu/memory.hpp"
#include "backends/cpu/pending_faults.hpp"
#include "backends/cpu/program.hpp"
#include "compiler/host_compiler.hpp"
#include "core/arithmetic.hpp"
#include "core/element.hpp"
#include "core/thread_pool.hpp"

namespace ferry::backend::cpu {
namespace {

template <class Word>
void fill_words(Space& space, Span to, const std::byte* pattern) {
  const auto word = load<Word>(pattern);
  auto* const words = reinterpret_cast<Word*>(address(to));
  parallel_pieces(to.bytes / sizeof word, 512 * kib / sizeof word,
                  [&](std::size_t begin, std::size_t end) {
                    space.as_worker([&] { std::fill(words + begin, words + end, word); });
                  });
}

class CpuEvent final : public Event {
 public:
  CpuEvent(PendingFaults earlier, Space& space, check::OperationPtr reached)
      : faults(std::move(earlier)), point(std::move(reached)), space_(space) {}

  bool done() const override {
    space_.note_wait_for(point.get());
    return true;
  }
  void wait() const override {
    done();
    faults.throw_once();
  }
  double seconds_since(const Event& earlier) const override {
    const auto start = static_cast<const CpuEvent&>(earlier).time_;
    return std::chrono::duration<double>(time_ - start).count();
  }

  const PendingFaults faults;
  const check::OperationPtr point;

 private:
  Space& space_;
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

/// The faults of destroyed queues, which no wait has thrown yet.
struct GoneQueues {
  std::mutex mutex;
  PendingFaults faults;
};

/// Runs each piece of work during the call. The work uses every core, so nothing could overlap it.
class CpuQueue final : public Queue {
 public:
  CpuQueue(Space& space, GoneQueues& gone) : space_(space), gone_(gone) {}
  ~CpuQueue() override {
    space_.note_wait_for(space_.mark(stream_, nullptr).get());
    const std::lock_guard lock(gone_.mutex);
    gone_.faults.follow(faults_);
  }

  void upload(Span to, const void* from) override { copy_bytes(address(to), from, to.bytes); }
  void download(void* to, Span from) override { copy_bytes(to, address(from), from.bytes); }
  void copy(Span to, Span from) override { copy_bytes(address(to), address(from), to.bytes); }

  void upload_rows(Span to, const void* from, const Rows& rows) override {
    copy_strided(address(to), from, rows);
  }
  void download_rows(void* to, Span from, const Rows& rows) override {
    copy_strided(to, address(from), rows);
  }
  void copy_rows(Span to, Span from, const Rows& rows) override {
    copy_strided(address(to), address(from), rows);
  }

  void fill(Span to, std::span<const std::byte> pattern) override {
    const std::lock_guard lock(mutex_);
    if (pattern.size() == 1) fill_words<std::uint8_t>(space_, to, pattern.data());
    if (pattern.size() == 2) fill_words<std::uint16_t>(space_, to, pattern.data());
    if (pattern.size() == 4) fill_words<std::uint32_t>(space_, to, pattern.data());
    keep(space_.note_copy({{address(to)}, {}, to.bytes}, stream_));
  }

  void launch(const Kernel& kernel, const Geometry& geometry,
              std::span<const Binding> arguments) override {
    const std::lock_guard lock(mutex_);
    keep(run(kernel, geometry, arguments, space_, stream_));
  }

  void run_on_host(const std::function<void()>& task) override {
    const std::lock_guard lock(mutex_);
    task();
  }

  void* map(Span span, detail::MapFor) override {
    return space_.checker() ? nullptr : address(span);
  }

  std::unique_ptr<Event> record() override {
    const std::lock_guard other_threads_work(mutex_);
    return std::make_unique<CpuEvent>(faults_, space_, space_.mark(stream_, nullptr));
  }
  void wait_for(const Event& event) override {
    const std::lock_guard lock(mutex_);
    faults_.follow(static_cast<const CpuEvent&>(event).faults);
    space_.mark(stream_, static_cast<const CpuEvent&>(event).point.get());
  }

  void finish() override {
    const std::lock_guard lock(mutex_);
    const std::lock_guard others(gone_.mutex);
    faults_.follow(gone_.faults);
    space_.note_wait_for(space_.mark(stream_, nullptr).get());
    faults_.throw_once();
  }

 private:
  void keep(std::optional<std::string> fault) {
    if (fault) faults_.add(std::move(*fault));
  }

  void copy_bytes(void* to, const void* from, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    space_.copy(to, from, bytes);
    keep(space_.note_copy({{to}, {{from}}, bytes}, stream_));
  }

  void copy_strided(void* to, const void* from, const Rows& rows) {
    const std::lock_guard lock(mutex_);
    const auto copy_some = [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        std::memcpy(static_cast<std::byte*>(to) + i * rows.to_pitch,
                    static_cast<const std::byte*>(from) + i * rows.from_pitch, rows.width);
      }
    };
    parallel_pieces(rows.count, divide_up(512 * kib, rows.width),
                    [&](std::size_t begin, std::size_t end) {
                      space_.as_worker([&] { copy_some(begin, end); });
                    });
    keep(space_.note_copy({{to, rows.to_pitch}, {{from, rows.from_pitch}}, rows.width, rows.count},
                          stream_));
  }

  static inline std::atomic<check::StreamId> latest_stream = check::legacy_stream;

  const check::StreamId stream_ = ++latest_stream;
  Space& space_;
  GoneQueues& gone_;
  std::mutex mutex_;
  PendingFaults faults_;
};

class CpuDevice final : public Device {
 public:
  CpuDevice(DeviceInfo info, std::unique_ptr<Space> space)
      : info_(std::move(info)), space_(std::move(space)) {}

  const DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Memory> allocate(std::size_t bytes) override {
    return space_->allocate_memory(bytes);
  }
  std::unique_ptr<Memory> allocate_pinned(std::size_t bytes) override {
    return Space().allocate_memory(bytes);
  }
  std::unique_ptr<Queue> create_queue() override {
    return std::make_unique<CpuQueue>(*space_, gone_queues_);
  }

  std::optional<Borrowed> wrap(void* host, std::size_t bytes, bool writable) override {
    if (space_->checker()) return {};
    const auto start = reinterpret_cast<std::uintptr_t>(host);
    return Borrowed{std::make_unique<ForeignMemory>(start / 16 * 16), start % 16, bytes, writable};
  }

  std::string compiler_identity() override {
    return compiler::HostCompiler({}, build()).identity();
  }
  Binary compile(const Source& source) override { return cpu::compile(source, build()); }
  std::string digest_preprocessed(const Source& source) override {
    return cpu::digest_preprocessed(source, build());
  }
  std::unique_ptr<Module> load(const Binary& binary, Modules earlier) override {
    return load_module(binary.code, space_->checker(), earlier);
  }

 private:
  compiler::Build build() const {
    return space_->checker() ? compiler::Build::checked : compiler::Build::plain;
  }

  DeviceInfo info_;
  std::unique_ptr<Space> space_;
  GoneQueues gone_queues_;
};

}  // namespace

std::unique_ptr<Device> open(std::size_t) {
  return std::make_unique<CpuDevice>(list().front(), std::make_unique<Space>());
}

std::unique_ptr<Device> open_sim(std::size_t) {
  return std::make_unique<CpuDevice>(list_sim().front(), checked_space());
}

}  // namespace ferry::backend::cpu
