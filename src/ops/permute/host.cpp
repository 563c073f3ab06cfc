// A core moves a tile as a GPU's block does, through two stages in its cache. So memory sees only
// long runs, and the turn sees no power of two as a stride.
#include "core/host.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "core/streaming.hpp"
#include "core/thread_pool.hpp"
#include "ops/permute/host_runs.hpp"
#include "ops/permute/host_tables.hpp"
#include "ops/permute/model.hpp"
#include "ops/permute/plan.hpp"

namespace ferry::ops {
namespace {

class HostPlan {
 public:
  explicit HostPlan(const Problem& problem)
      : problem_(problem),
        tile_(best_for_core(problem, thread_count())),
        order_(tile_order(problem, tile_, problem.in, problem.out)) {
    for (std::size_t edges = 0; edges < tables_.size(); ++edges) {
      std::vector<std::size_t> size = tile_.extents;
      if (edges & at_in_edge) size[tile_.in.cut] = last_extent(problem, tile_, tile_.in.cut);
      if (edges & at_out_edge) size[tile_.out.cut] = last_extent(problem, tile_, tile_.out.cut);
      tables_[edges] = make_tables(problem, tile_, size);
    }
  }

  void run(std::byte* out, const std::byte* in) const {
    std::atomic<std::size_t> next = 0;
    parallel_for(std::min(count(order_), thread_count()),
                 [&](std::size_t) { work(out, in, next); });
  }

 private:
  static constexpr std::size_t at_in_edge = 1;
  static constexpr std::size_t at_out_edge = 2;

  struct Place {
    std::size_t in = 0;
    std::size_t out = 0;
    std::size_t edges = 0;
    bool is_first = true;  // Along the output's cut.
  };

  std::optional<Place> find_tile(std::size_t number) const {
    std::array<std::size_t, max_rank + 1> at{};
    for (const Digit& digit : order_) {
      at[digit.axis] += number % digit.extent * digit.step;
      number /= digit.extent;
    }
    Place place{.is_first = at[tile_.out.cut] == 0};
    for (std::size_t axis = 0; axis < problem_.rank(); ++axis) {
      const std::size_t last = tiles_along(problem_, tile_, axis) - 1;
      if (at[axis] > last) return {};
      if (at[axis] == last && axis == tile_.in.cut) place.edges |= at_in_edge;
      if (at[axis] == last && axis == tile_.out.cut) place.edges |= at_out_edge;
      place.in += at[axis] * tile_.step(axis) * problem_.in.strides[axis];
      place.out += at[axis] * tile_.step(axis) * problem_.out.strides[axis];
    }
    return place;
  }

  Leaving leaving(std::byte* out, const std::byte* stage, const Place& place) const {
    const RunTable& runs = tables_[place.edges].out;
    const std::size_t cut = tile_.out.cut;
    const bool shares_end = tile_.overlap != 0 && !(place.edges & at_out_edge);
    return {{out + place.out, runs.offsets, runs.bytes, stage, runs.pitch},
            tile_.overlap != 0 && !place.is_first,
            shares_end ? tile_.step(cut) * problem_.out.strides[cut] : 0,
            worth_streaming(problem_.bytes())};
  }

  void work(std::byte* out, const std::byte* in, std::atomic<std::size_t>& next) const {
    const std::size_t in_bytes = round_up(tile_.in.count * tables_[0].in.pitch, cache_line);
    const HostBlock stages = make_host_block(in_bytes + tile_.out.count * tables_[0].out.pitch);
    std::byte* const in_stage = stages.get();
    std::byte* const out_stage = in_stage + in_bytes;

    const std::size_t tiles = count(order_);
    // Neighbours stay on one core, which then has use for what its prefetcher brought.
    const std::size_t batch = std::clamp<std::size_t>(tiles / thread_count() / 16, 1, 8);
    Leaving turned;
    for (std::size_t first = 0; (first = next.fetch_add(batch)) < tiles;) {
      for (std::size_t number = first; number < std::min(first + batch, tiles); ++number) {
        const std::optional<Place> place = find_tile(number);
        if (!place) continue;
        const auto& [runs, out_runs, planes] = tables_[place->edges];
        exchange_runs({in + place->in, runs.offsets, runs.bytes, in_stage, runs.pitch}, turned);
        turn_planes(out_stage, in_stage, planes);
        turned = leaving(out, out_stage, *place);
      }
    }
    exchange_runs({}, turned);
    finish_streaming();
  }

  Problem problem_;
  Tile tile_;
  Digits order_;
  std::array<TileTables, 4> tables_;  // By the edges that a tile lies at.
};

}  // namespace

Plan plan_on_host(const Problem& problem) {
  return [plan = HostPlan(problem)](backend::Queue& queue, const Region& out, const Region& in) {
    queue.run_on_host([&] { plan.run(host_address(out), host_address(in)); });
  };
}

}  // namespace ferry::ops
