#include "sim/checker/order.hpp"

#include <algorithm>

namespace ferry::check {

bool Clock::covers(StreamId stream, std::uint64_t number) const {
  if (number <= floor_) return true;
  const auto latest = latest_.find(stream);
  return latest != latest_.end() && number <= latest->second;
}

void Clock::add(const Clock& other) {
  floor_ = std::max(floor_, other.floor_);
  for (const auto& [stream, number] : other.latest_) {
    if (!covers(stream, number)) latest_[stream] = number;
  }
}

void Clock::add_all_up_to(std::uint64_t number) {
  floor_ = number;
  latest_.clear();
}

Ticket Order::submit(StreamId stream, bool is_blocking, const Operation* after) {
  Ticket operation = std::make_shared<Operation>(Operation{stream, ++count_, host_clock_});
  for (const auto& [other, end] : ends_) {
    const bool is_tied =
        stream == legacy_stream ? end.is_blocking : is_blocking && other == legacy_stream;
    if (other == stream || is_tied) operation->clock.add(end.last->clock);
  }
  if (after) operation->clock.add(after->clock);
  operation->clock.add(stream, operation->number);
  ends_[stream] = {operation, is_blocking};
  ++unfinished_;
  host_ = nullptr;
  return operation;
}

void Order::host_waits_for(const Operation& operation) {
  host_clock_.add(operation.clock);
  std::erase_if(ends_, [&](const auto& entry) {
    return host_clock_.covers(entry.first, entry.second.last->number);
  });
  host_ = nullptr;
  if (ends_.empty()) host_waits_for_all();
}

void Order::host_waits_for_all() {
  ends_.clear();
  host_clock_.add_all_up_to(count_);
  host_ = nullptr;
}

const Ticket& Order::host() {
  if (host_) return host_;
  host_clock_.add(host_stream, ++count_);
  return host_ = std::make_shared<Operation>(Operation{host_stream, count_, host_clock_});
}

}  // namespace ferry::check
