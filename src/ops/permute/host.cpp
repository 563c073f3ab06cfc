// A core prefetches its next tile to L2 while it moves this one. It transposes ("turns") one strip
// at a time into L1 and streams that out, which lets the turn and the stores overlap. Where the
// input's runs would crowd into a few of L1's sets, it first copies them to a staging buffer.
#include "core/host.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "core/streaming.hpp"
#include "core/thread_pool.hpp"
#include "ops/convert/cpu.hpp"
#include "ops/permute/host_runs.hpp"
#include "ops/permute/host_tables.hpp"
#include "ops/permute/model.hpp"
#include "ops/permute/plan.hpp"

namespace ferry::ops {
namespace {

class HostPlan {
 public:
  HostPlan(const Problem& problem, std::size_t cache_bytes)
      : problem_(problem),
        tile_(best_for_core(problem, thread_count())),
        order_(tile_order(problem, tile_, problem.in, problem.out, cache_bytes)) {
    for (std::size_t edges = 0; edges < tables_.size(); ++edges) {
      std::vector<std::size_t> size = tile_.extents;
      if (edges & at_in_edge) size[tile_.in.cut] = last_extent(problem, tile_, tile_.in.cut);
      if (edges & at_out_edge) size[tile_.out.cut] = last_extent(problem, tile_, tile_.out.cut);
      tables_[edges] = make_tables(problem, tile_, size);
      for (const StripTables& strip : tables_[edges].strips) {
        const std::size_t bytes =
            strip.out.offsets.size() * std::max(strip.out.pitch, strip.turned_pitch);
        strip_bytes_ = std::max(strip_bytes_, round_up(bytes, cache_line));
      }
    }
  }

  /// `converter` is null if words stay as they are.
  void run(std::byte* out, const std::byte* in, const HostConverter* converter) const {
    std::atomic<std::size_t> next = 0;
    parallel_for(std::min(count(order_), thread_count()), [&](std::size_t) {
      work({out, in, converter}, next);
    });
  }

 private:
  static constexpr std::size_t at_in_edge = 1;
  static constexpr std::size_t at_out_edge = 2;

  struct Call {
    std::byte* out;
    const std::byte* in;
    const HostConverter* converter;
  };

  struct Stages {
    std::byte* fetched;
    std::byte* turned;
    std::byte* converted;
  };

  struct Place {
    std::size_t in = 0;
    std::size_t out = 0;
    std::size_t edges = 0;
    bool is_first = true;  // Whether it is the first tile along the output's cut axis.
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

  Arriving arriving(const Call& call, const Stages& stages, const Place& place) const {
    const RunTable& runs = tables_[place.edges].in;
    return {call.in + place.in, runs.offsets, runs.bytes, stages.fetched, runs.pitch};
  }

  void move_tile(const Call& call, const Stages& stages, const Place& place, Scout scout) const {
    const TileTables& tables = tables_[place.edges];
    if (tables.is_staged) fetch_runs(arriving(call, stages, place));
    const std::byte* const in = tables.is_staged ? stages.fetched : call.in + place.in;
    const std::size_t cut = tile_.out.cut;
    const std::size_t word = problem_.out.word_bytes();
    const bool shares_end = tile_.overlap != 0 && !(place.edges & at_out_edge);
    const double ratio = static_cast<double>(problem_.in.word_bytes() * tile_.extents[cut]) /
                         static_cast<double>(word * tile_.step(cut));
    for (const auto& [starts, planes, turned_pitch, runs] : tables.strips) {
      for (const StripTables::Start& start : starts) {
        turn_planes(stages.turned, in + start.in, planes);
        const std::size_t first = place.out + start.out;
        for (std::size_t run = 0; call.converter && run < runs.offsets.size(); ++run) {
          (*call.converter)(stages.converted + run * runs.pitch, stages.turned + run * turned_pitch,
                            runs.bytes / word, (first + runs.offsets[run]) / word);
        }
        const std::byte* const stage = call.converter ? stages.converted : stages.turned;
        store_runs({{call.out + first, runs.offsets, runs.bytes, stage, runs.pitch},
                    tile_.overlap != 0 && !place.is_first,
                    shares_end ? tile_.step(cut) * problem_.out.strides[cut] : 0,
                    worth_streaming(problem_.bytes(problem_.out))},
                   scout, ratio);
      }
    }
  }

  void work(const Call& call, std::atomic<std::size_t>& next) const {
    const std::size_t in_bytes = round_up(tile_.in.count * tables_[0].in.pitch, cache_line);
    const HostBlock room = make_host_block(in_bytes + 2 * strip_bytes_);
    const Stages stages{room.get(), room.get() + in_bytes, room.get() + in_bytes + strip_bytes_};

    const std::size_t tiles = count(order_);
    // Neighbouring tiles stay on one core, which can then use what its prefetcher has brought in.
    const std::size_t batch = std::clamp<std::size_t>(tiles / thread_count() / 16, 1, 32);
    std::optional<Place> due;
    for (std::size_t first = 0; (first = next.fetch_add(batch)) < tiles;) {
      for (std::size_t number = first; number < std::min(first + batch, tiles); ++number) {
        const std::optional<Place> place = find_tile(number);
        if (!place) continue;
        if (due) move_tile(call, stages, *due, Scout(arriving(call, stages, *place)));
        due = place;
      }
    }
    if (due) move_tile(call, stages, *due, {});
    finish_streaming();
  }

  Problem problem_;
  Tile tile_;
  Digits order_;
  std::array<TileTables, 4> tables_;  // Indexed by at_in_edge | at_out_edge.
  std::size_t strip_bytes_ = 0;
};

}  // namespace

Plan plan_on_host(const DeviceInfo& device, const Problem& problem, std::size_t scaled_stride) {
  return
      [plan = HostPlan(problem, device.cache_bytes), scaled_stride](
          backend::Queue& queue, const Region& out, const Region& in, const Converter& converter) {
        queue.run_on_host([&] {
          const HostConverter host(converter, scaled_stride);
          plan.run(host_address(out), host_address(in),
                   converter.conversion.changes_words() ? &host : nullptr);
        });
      };
}

}  // namespace ferry::ops
