#include "check/order.hpp"

#include <gtest/gtest.h>

#include <random>

namespace ferry::check {
namespace {

/// CUDA's rules for streams, with each operation's predecessors written out in full.
struct PlainOrder {
  using Set = std::set<std::size_t>;

  static bool is_blocking(StreamId stream) { return stream == legacy_stream || stream % 2 == 0; }

  void submit(StreamId stream, const Set& after) {
    Set before = seen_by_host;
    before.insert(after.begin(), after.end());
    for (std::size_t i = 0; i < streams.size(); ++i) {
      const bool has_legacy = stream == legacy_stream || streams[i] == legacy_stream;
      if (streams[i] == stream || (has_legacy && is_blocking(stream) && is_blocking(streams[i])))
        before.insert(closures[i].begin(), closures[i].end());
    }
    before.insert(streams.size());
    streams.push_back(stream);
    closures.push_back(before);
  }

  std::vector<StreamId> streams;
  std::vector<Set> closures;
  Set seen_by_host;
};

TEST(Order, AgreesWithThePlainRules) {
  std::mt19937 random(3);
  for (int round = 0; round < 200; ++round) {
    Order order;
    PlainOrder plain;
    std::vector<OperationPtr> tickets;
    while (tickets.size() < 30) {
      const std::size_t earlier = tickets.empty() ? 0 : random() % tickets.size();
      if (!tickets.empty() && random() % 4 == 0) {
        order.host_waits_for(tickets[earlier]->clock);
        plain.seen_by_host.insert(plain.closures[earlier].begin(), plain.closures[earlier].end());
      }
      order.host();
      EXPECT_EQ(order.has_host_waited_for_all(), plain.seen_by_host.size() == tickets.size());
      const StreamId stream = legacy_stream + random() % 6;
      const bool follows = !tickets.empty() && random() % 5 == 0;
      tickets.push_back(order.submit(stream, PlainOrder::is_blocking(stream),
                                     follows ? tickets[earlier].get() : nullptr));
      plain.submit(stream, follows ? plain.closures[earlier] : PlainOrder::Set{});
      for (std::size_t i = 0; i < tickets.size(); ++i) {
        ASSERT_EQ(tickets.back()->clock.covers(tickets[i]->stream, tickets[i]->number),
                  plain.closures.back().contains(i));
      }
    }
  }
}

TEST(Order, KeepsItsClocksShortWhileManyStreamsAreWaitedForInTurn) {
  Order order;
  std::vector<OperationPtr> launches;
  for (StreamId stream = 2; stream < 1000; ++stream) launches.push_back(order.submit(stream, true));
  for (const OperationPtr& launch : launches) {
    const Clock work = order.predecessors(launch->stream, true);
    order.host_waits_for(work);
    ASSERT_EQ(work.latest().size(), 1U);
  }
}

}  // namespace
}  // namespace ferry::check
