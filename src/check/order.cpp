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

Clock Order::predecessors(StreamId stream, bool is_blocking) const {
  Clock clock = host_clock_;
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
  OperationPtr operation =
      std::make_shared<Operation>(Operation{stream, ++count_, predecessors(stream, is_blocking)});
  if (after) operation->clock.add(after->clock);
  operation->clock.add(stream, operation->number);
  const auto [end, is_new] = ends_.try_emplace(stream, End{count_, nullptr, is_blocking});
  end->second.last = operation;
  if (is_new) firsts_.insert(count_);
  ++unfinished_;
  host_ = nullptr;
  return operation;
}

void Order::host_waits_for(const Clock& work) {
  host_clock_.add(work);
  for (const auto& [stream, number] : work.latest()) {
    const auto end = ends_.find(stream);
    if (end == ends_.end() || number < end->second.last->number) continue;
    firsts_.erase(end->second.first);
    ends_.erase(end);
  }
  // The floor keeps the host's clock short, which each new operation copies.
  host_clock_.add_all_up_to(firsts_.empty() ? count_ : *firsts_.begin() - 1);
  host_ = nullptr;
}

void Order::host_waits_for_all() {
  ends_.clear();
  firsts_.clear();
  host_clock_.add_all_up_to(count_);
  host_ = nullptr;
}

const OperationPtr& Order::host() {
  if (host_) return host_;
  host_clock_.add(host_stream, ++count_);
  return host_ = std::make_shared<Operation>(Operation{host_stream, count_, host_clock_});
}

}  // namespace ferry::check
