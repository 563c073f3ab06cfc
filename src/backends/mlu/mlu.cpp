#include "backends/mlu/mlu.hpp"

#include "backends/mlu/queue.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry::backend::mlu {
namespace {

int ordinal_of(std::size_t index) { return api().forced_ordinal().value_or(index); }

DeviceInfo describe(std::size_t index) {
  const Api::Description description = api().describe(ordinal_of(index));
  DeviceInfo info;
  info.id = fmt::format("mlu:{}", index);
  info.backend = "mlu";
  info.name = description.name;
  info.driver = "CNRT " + api().version() + (api().is_simulated ? ", simulated" : "");
  info.kind = DeviceInfo::Kind::accelerator;
  info.simulated = api().is_simulated;
  info.compute_units = description.cores;
  info.memory_bytes = info.max_allocation_bytes = description.memory_bytes;
  info.cache_bytes = description.cache_bytes;
  info.has_double = false;
  return info;
}

class OwnedMemory final : public Memory {
 public:
  OwnedMemory(Board& board, std::size_t bytes) : board_(board) {
    const Result result = board.current()->allocate(&start_, bytes);
    if (result != Result::success)
      api().check_allocation(result, "allocating " + format_bytes(bytes) + room());
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): api() throws only before it has first loaded.
  ~OwnedMemory() override {
    board_.finish_quietly();  // cnrtFree is not said to wait for queued work.
    const Current current = board_.current();
    api().free(start_);
  }

  void* native() const override { return start_; }

 private:
  std::string room() const {
    try {
      const auto [free_bytes, total_bytes] = board_.current()->usage();
      return fmt::format(", with {} of {} free,", format_bytes(free_bytes),
                         format_bytes(total_bytes));
    } catch (const Error&) {
      return "";
    }
  }

  Board& board_;
  void* start_ = nullptr;
};

class PinnedMemory final : public Memory {
 public:
  PinnedMemory(Board& board, std::size_t bytes) : board_(board) {
    api().check_allocation(board.current()->allocate_pinned(&start_, bytes),
                           "pinning " + format_bytes(bytes));
  }
  // NOLINTNEXTLINE(bugprone-exception-escape): api() throws only before it has first loaded.
  ~PinnedMemory() override {
    const Current current = board_.current();
    api().free_pinned(start_);
  }

  void* native() const override { return start_; }

 private:
  Board& board_;
  void* start_ = nullptr;
};

class MluDevice final : public Device {
 public:
  explicit MluDevice(std::size_t index)
      : info_(describe(index)), ordinal_(ordinal_of(index)), board_(ordinal_) {}

  const DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Memory> allocate(std::size_t bytes) override {
    return std::make_unique<OwnedMemory>(board_, bytes);
  }
  std::unique_ptr<Memory> allocate_pinned(std::size_t bytes) override {
    return std::make_unique<PinnedMemory>(board_, bytes);
  }
  std::unique_ptr<Queue> create_queue() override { return mlu::create_queue(board_); }

  bool can_finish() const override { return true; }
  void finish() override {
    board_.check_wait(board_.current()->finish_device(), "waiting for the device");
  }

  Borrowed borrow_memory(void* handle) override {
    const std::optional<Api::Allocation> found = board_.current()->find_allocation(handle);
    const auto start = reinterpret_cast<std::uintptr_t>(found ? found->start : nullptr);
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(handle) - start;
    if (!found || offset >= found->bytes) {
      refuse(fmt::format("{} is not in memory that CNRT has allocated on a device", handle),
             "Borrow a pointer from cnrtMalloc; upload host memory instead.");
    }
    if (const int owner = found->ordinal.value_or(ordinal_); owner != ordinal_)
      refuse(fmt::format("the pointer {} belongs to mlu:{}", handle, owner));
    return {std::make_unique<ForeignMemory>(start), offset, found->bytes - offset};
  }
  std::unique_ptr<Queue> borrow_queue(void* handle) override {
    return mlu::borrow_queue(board_, static_cast<QueueHandle>(handle));
  }

 private:
  DeviceInfo info_;
  int ordinal_;
  Board board_;
};

}  // namespace

Inventory list() {
  unsigned count = 0;
  api().check(api().device_count(&count), "counting devices");
  if (count == 0) fail(Error::Kind::unavailable, "CNRT has no device", "Check that `cnmon` works.");
  return describe_each("mlu", api().forced_ordinal() ? 1 : count, describe);
}

std::unique_ptr<Device> open(std::size_t index) { return std::make_unique<MluDevice>(index); }

}  // namespace ferry::backend::mlu
