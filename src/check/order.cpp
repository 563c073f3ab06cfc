#include "check/order.hpp"

#include <algorithm>

namespace ferry::check {

bool Clock::covers(StreamId stream, std::uint64_t number) const {
  if (number <= floor_) return true;
  const auto latest = latest_.find(stream);
  return latest != latest_.end() && number <= latest->second;
}

void Clock::add(const Clock& other) {
  for (const auto& [stream, number] : other.latest_) {
    if (!covers(stream, number)) latest_[stream] = number;
  }
  add_all_up_to(other.floor_);
}

void Clock::add_all_up_to(std::uint64_t number) {
  if (number <= floor_) return;
  floor_ = number;
  std::erase_if(latest_, [&](const auto& entry) { return entry.second <= floor_; });
}

Order::HostThread& Order::caller() {
  const auto own = std::ranges::find(threads_, std::this_thread::get_id(), &HostThread::id);
  if (own != threads_.end() || threads_.size() == 1)
    return own != threads_.end() ? *own : threads_.front();
  Clock all;
  for (const HostThread& thread : threads_) all.add(thread.clock);
  for (HostThread& thread : threads_) thread = {thread.stream, thread.id, thread.start, all};
  return threads_.front();
}

Clock Order::predecessors(StreamId stream, bool is_blocking) {
  Clock clock = caller().clock;
  const auto follow = [&](StreamId other) {
    if (const auto end = ends_.find(other); end != ends_.end()) clock.add(end->second.last->clock);
  };
  if (stream == legacy_stream) {
    for (const auto& [other, end] : ends_) {
      if (end.is_blocking) clock.add(end.last->clock);
    }
  } else if (is_blocking) {
    follow(legacy_stream);
  }
  follow(stream);
  return clock;
}

OperationPtr Order::submit(StreamId stream, bool is_blocking, const Operation* after) {
  Clock before = predecessors(stream, is_blocking);
  if (after) before.add(after->clock);
  return append(stream, is_blocking, std::move(before));
}

OperationPtr Order::submit_node(std::span<const OperationPtr> after) {
  Clock before;
  for (const OperationPtr& each : after) before.add(each->clock);
  // A clock needs an entry for each stream. To keep those few, the node joins the first chain that
  // it can continue.
  StreamId chain = first_graph_stream;
  for (auto end = ends_.find(chain);
       end != ends_.end() && end->first == chain && !before.covers(chain, end->second.last->number);
       ++end)
    ++chain;
  return append(chain, false, std::move(before));
}

OperationPtr Order::append(StreamId stream, bool is_blocking, Clock before) {
  OperationPtr operation =
      std::make_shared<Operation>(Operation{stream, ++count_, std::move(before)});
  operation->clock.add(stream, operation->number);
  const auto [end, is_new] = ends_.try_emplace(stream, End{count_, nullptr, is_blocking});
  end->second.last = operation;
  if (is_new) firsts_.insert(count_);
  ++unfinished_;
  operation->issuer = caller().stream;
  caller().stretch = nullptr;
  return operation;
}

void Order::learn(const Clock& work) {
  const bool is_known =
      std::ranges::count(threads_, std::this_thread::get_id(), &HostThread::id) != 0;
  for (HostThread& thread : threads_) {
    if (is_known && thread.id != std::this_thread::get_id()) continue;
    thread.clock.add(work);
    thread.stretch = nullptr;
  }
}

void Order::forget_ends_in(const Clock& work) {
  for (const auto& [stream, number] : work.latest()) {
    const auto end = ends_.find(stream);
    if (end == ends_.end() || !has_host_waited_for(stream, end->second.last->number)) continue;
    firsts_.erase(end->second.first);
    ends_.erase(end);
  }
  // Raising the floor keeps the host's clock small, which matters since each new operation copies
  // it.
  if (threads_.size() == 1)
    threads_.front().clock.add_all_up_to(firsts_.empty() ? count_ : *firsts_.begin() - 1);
}

void Order::host_waits_for(const Clock& work) {
  learn(work);
  forget_ends_in(work);
}

void Order::host_waits_for_all() {
  Clock all;
  if (threads_.size() == 1) {
    ends_.clear();
    firsts_.clear();
  }
  for (const auto& [stream, end] : ends_) all.add(end.last->clock);
  host_waits_for(all);
}

const OperationPtr& Order::host() {
  HostThread& thread = caller();
  if (thread.stretch) return thread.stretch;
  thread.clock.add(thread.stream, ++count_);
  thread.stretch = std::make_shared<Operation>(Operation{thread.stream, count_, thread.clock});
  thread.stretch->issuer = thread.stream;
  return thread.stretch;
}

void Order::host_releases(const void* object) {
  HostThread& thread = caller();
  released_[object].add(thread.clock);
  thread.stretch = nullptr;
}

void Order::host_acquires(const void* object) {
  const auto found = released_.find(object);
  if (found == released_.end()) return;
  host_waits_for(found->second);
  if (threads_.size() == 1 && ends_.empty()) released_.clear();
}

void Order::create_thread(const void* start) {
  Clock clock = caller().clock;
  caller().stretch = nullptr;
  threads_.push_back({next_thread_stream_++, {}, start, std::move(clock)});
}

void Order::begin_thread(const void* start) {
  const auto own = std::ranges::find(threads_, start, &HostThread::start);
  if (own != threads_.end()) own->id = std::this_thread::get_id();
}

void Order::end_thread() {
  const auto own = std::ranges::find(threads_, std::this_thread::get_id(), &HostThread::id);
  if (own != threads_.end() && own != threads_.begin()) threads_.erase(own);
}

void Order::join_thread(const void* start) {
  const auto other = std::ranges::find(threads_, start, &HostThread::start);
  if (other == threads_.end()) return;
  const Clock clock = std::move(other->clock);
  threads_.erase(other);
  host_waits_for(clock);
}

bool Order::has_host_waited_for(StreamId stream, std::uint64_t number) const {
  return std::ranges::all_of(
      threads_, [&](const HostThread& each) { return each.clock.covers(stream, number); });
}

std::uint64_t Order::settled() const {
  std::uint64_t floor = count_;
  for (const HostThread& thread : threads_) floor = std::min(floor, thread.clock.floor());
  return floor;
}

}  // namespace ferry::check
