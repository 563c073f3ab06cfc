#include "backends/mlu/queue.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace ferry::backend::mlu {
namespace {

void check(Result result, std::string_view doing) { api().check(result, doing); }

void* address(Span span) { return static_cast<std::byte*>(span.memory->native()) + span.offset; }

class Notifier final : public Event {
 public:
  explicit Notifier(Board& board) : board_(board) {
    check(board.current()->create_notifier(&handle_), "creating an event");
  }
  // NOLINTNEXTLINE(bugprone-exception-escape): api() throws only before it has first loaded.
  ~Notifier() override {
    const Current current = board_.current();
    api().destroy_notifier(handle_);
  }

  bool done() const override {
    const Result result = board_.current()->query_notifier(handle_);
    if (api().is_pending(result)) {
      api().take_last_error();
      return false;
    }
    check(result, "querying an event");
    return true;
  }
  void wait() const override {
    board_.check_wait(board_.current()->finish_notifier(handle_), "waiting for an event");
  }
  double seconds_since(const Event& earlier) const override {
    return board_.current()->seconds_between(handle(earlier), handle_);
  }

  static NotifierHandle handle(const Event& event) {
    return static_cast<const Notifier&>(event).handle_;
  }

 private:
  Board& board_;
  NotifierHandle handle_ = nullptr;
};

/// Works on a queue that someone else owns.
class BorrowedQueue : public Queue {
 public:
  BorrowedQueue(Board& board, QueueHandle handle) : board_(board), handle_(handle) {}

  void upload(Span to, const void* from) override {
    transfer(address(to), from, to.bytes, Direction::upload, "an upload");
  }
  void download(void* to, Span from) override {
    transfer(to, address(from), from.bytes, Direction::download, "a download");
  }
  void copy(Span to, Span from) override {
    transfer(address(to), address(from), to.bytes, Direction::within_device, "a copy");
  }

  void upload_rows(Span to, const void* from, const Rows& rows) override {
    if (!copy_strided(address(to), from, rows, Direction::upload))
      Queue::upload_rows(to, from, rows);
  }
  void download_rows(void* to, Span from, const Rows& rows) override {
    if (!copy_strided(to, address(from), rows, Direction::download))
      Queue::download_rows(to, from, rows);
  }
  void copy_rows(Span to, Span from, const Rows& rows) override {
    if (!copy_strided(address(to), address(from), rows, Direction::within_device))
      Queue::copy_rows(to, from, rows);
  }

  /// Since CNRT 5, memset takes only a single byte, so other patterns are filled by copying.
  void fill(Span to, std::span<const std::byte> pattern) override {
    if (std::ranges::count(pattern, pattern.front()) != std::ssize(pattern))
      return fill_by_doubling(*this, to, pattern, 1);
    check(current()->fill(address(to), std::to_integer<std::uint8_t>(pattern.front()), to.bytes,
                          handle_),
          "a fill");
  }

  std::unique_ptr<Event> record() override {
    auto event = std::make_unique<Notifier>(board_);
    check(current()->place_notifier(Notifier::handle(*event), handle_), "recording an event");
    return event;
  }
  void wait_for(const Event& event) override {
    check(current()->hold_back(Notifier::handle(event), handle_, 0), "ordering two queues");
  }
  void finish() override {
    board_.check_wait(current()->finish_queue(handle_), "waiting for a queue");
  }
  void* native() const override { return handle_; }

 protected:
  Current current() const { return board_.current(); }

  void transfer(void* to, const void* from, std::size_t bytes, Direction direction,
                std::string_view doing) {
    if (board_.queues_copies())
      return check(current()->copy(to, from, bytes, handle_, direction), doing);
    finish();  // A blocking copy bypasses the queue, so earlier work must finish first.
    check(current()->copy_now(to, from, bytes, direction), doing);
  }

  /// Returns false on any failure, as when the runtime or the board has no 2D copy. The caller then
  /// copies row by row, which reports a real error again.
  bool copy_strided(void* to, const void* from, const Rows& rows, Direction direction) {
    return api().copy_rows &&
           api().succeeds(current()->copy_rows(to, rows.to_pitch, from, rows.from_pitch, rows.width,
                                               rows.count, direction, handle_));
  }

  Board& board_;
  QueueHandle handle_;
};

class OwnedQueue final : public BorrowedQueue {
 public:
  explicit OwnedQueue(Board& board) : BorrowedQueue(board, nullptr) {
    check(current()->create_queue(&handle_), "creating a queue");
  }
  // NOLINTNEXTLINE(bugprone-exception-escape): api() throws only before it has first loaded.
  ~OwnedQueue() override {
    const Current guard = current();
    api().destroy_queue(handle_);
  }
};

}  // namespace

std::unique_ptr<Queue> create_queue(Board& board) { return std::make_unique<OwnedQueue>(board); }

std::unique_ptr<Queue> borrow_queue(Board& board, QueueHandle handle) {
  if (reinterpret_cast<std::uintptr_t>(handle) == 1) {
    refuse("cnrtQueuePerThread is another queue on each thread, and Ferry copies on several",
           "Borrow a queue from cnrtQueueCreate.");
  }
  return std::make_unique<BorrowedQueue>(board, handle);
}

}  // namespace ferry::backend::mlu
