// Plans for reduce.cu, which explains the terms.
#include "ops/reduce/kernels.hpp"

#include <array>
#include <numeric>

#include "core/arithmetic.hpp"
#include "ops/convert/casts.hpp"

namespace ferry::embedded {
extern const EmbeddedFile reduce_cu;
}

namespace ferry::ops {
namespace {

/// This must match the struct in reduce.cu.
struct PassArgument {
  std::uint64_t slabs, slab_size, pitch, part_size, results;
  std::uint32_t windows, parts, depth_bits, width;
};

struct KernelPass {
  Slabs slabs;
  PassTypes types;
  std::size_t lanes = 1;
  bool is_aligned = true;

  // A block's threads: along a line, down the lines, and over slabs.
  std::size_t across = 1;
  std::size_t depth = 1;
  std::size_t groups = 1;

  std::size_t pitch = 0;
  std::size_t width = 0;
  std::size_t results = 0;

  std::size_t batch = 1;
  std::size_t slabs_at_once = 1;
  std::size_t part_lines = 0;
  std::size_t parts = 1;
  std::size_t rows_left = 1;

  std::size_t lines() const {
    return divide_up(slabs.size() + (is_aligned ? 0 : lanes - 1), pitch);
  }
  std::size_t windows() const { return divide_up(pitch, across * lanes); }
  std::size_t blocks() const {
    return windows() * parts * divide_up(slabs.count, groups * slabs_at_once);
  }
  std::size_t kept_lanes() const { return slabs.columns == 1 ? 1 : lanes; }
  std::size_t out_count() const { return slabs.count * parts * results; }
};

/// Limits that keep a thread within its registers: the packs that it loads at once, the lanes of a
/// pack, and the bytes of its running totals.
constexpr std::size_t packs_in_flight = 8;
constexpr std::size_t most_lanes = 8;
constexpr std::size_t most_total_bytes = 64;

/// `start` is the index of the input's first element in its allocation. `most` is the largest
/// number of lanes at which both inputs can be aligned together.
void choose_lanes(KernelPass& pass, std::size_t start, std::size_t most) {
  const auto [count, rows, columns] = pass.slabs;
  pass.lanes = std::min({most, widest_access / format_of(pass.types.in).bytes, most_lanes,
                         most_total_bytes / format_of(pass.types.value).bytes});
  // A short slab has too few whole packs to pay for those that stick out of it.
  if (rows < packs_in_flight * pass.lanes)
    pass.lanes = alignment_of(pass.lanes | start | (columns == 1 ? rows : columns));
  pass.is_aligned = (start | pass.slabs.size()) % pass.lanes == 0;
}

void shape_block(KernelPass& pass, std::size_t threads) {
  const std::size_t columns = pass.slabs.columns;
  const std::size_t shortest_line = std::lcm(columns, pass.lanes);
  const std::size_t packs = shortest_line / pass.lanes;
  const std::size_t lines = divide_up(pass.slabs.size(), shortest_line);
  // More threads join in while each still has a batch to load.
  const auto sharers = [&](std::size_t most) {
    return std::bit_floor(std::clamp<std::size_t>(divide_up(lines, packs_in_flight), 1, most));
  };
  if (packs <= threads) {
    pass.across = packs * sharers(threads / packs);
    pass.pitch = pass.across * pass.lanes;
    pass.width = pass.results = columns;
  } else {
    constexpr std::size_t warp = 32;
    pass.depth = sharers(divide_up(threads, warp));
    pass.across = divide_up(packs, divide_up(packs, threads / pass.depth));
    pass.pitch = pass.results = shortest_line;
    pass.width = pass.across * pass.lanes;
  }
  pass.groups = std::min(threads / (pass.across * pass.depth), pass.slabs.count);
}

std::size_t batch_for(std::size_t lines, bool is_dot) {
  constexpr std::size_t few = packs_in_flight / 2;
  if (lines <= few) return std::max<std::size_t>(lines, 2);
  if (is_dot) return few;
  // A second batch for a few more lines would wait for memory as long as the first.
  return lines > packs_in_flight && lines <= packs_in_flight + few ? round_up(lines, 2)
                                                                   : packs_in_flight;
}

void share_lines(KernelPass& pass, const DeviceInfo& device) {
  const std::size_t per_thread = divide_up(pass.lines(), pass.depth);
  pass.batch = batch_for(per_thread, pass.types.is_dot);
  if (pass.slabs.count > pass.groups) {
    // Where a slab gives a thread too little to have in flight, it takes several.
    const std::size_t loads =
        packs_in_flight * (pass.lanes == 1 ? 2 : 1) / (pass.types.is_dot ? 2 : 1);
    pass.slabs_at_once = std::clamp<std::size_t>(
        loads / std::bit_ceil(std::min(pass.batch, packs_in_flight)), 1,
        most_total_bytes / (pass.lanes * format_of(pass.types.value).bytes));
  }

  // Enough blocks that the device is full until near the end, unless another pass would cost more.
  constexpr std::size_t blocks_per_unit = 24;
  constexpr std::size_t least_lines = 32;
  const std::size_t parts =
      std::clamp<std::size_t>(per_thread / least_lines, 1,
                              divide_up(device.compute_units * blocks_per_unit, pass.blocks()));
  pass.part_lines = round_up(divide_up(per_thread, parts), pass.batch) * pass.depth;
  pass.parts = divide_up(pass.lines(), pass.part_lines);
  pass.rows_left = pass.parts * pass.results / pass.slabs.columns;
}

std::string identity_of(Reduction reduction, NumberType type) {
  if (reduction == Reduction::sum) return "0";
  const bool is_min = reduction == Reduction::min;
  if (format_of(type).is_integer()) return is_min ? highest_literal(type) : lowest_literal(type);
  return is_min ? "ferry_float_of_bits(0x7f800000u)" : "ferry_float_of_bits(0xff800000u)";
}

const detail::KernelState& kernel_for(DeviceState& device, const KernelPass& pass) {
  const auto [reduction, in, value, out, is_dot] = pass.types;
  constexpr std::array combiners{"ADD", "LEAST", "GREATEST"};
  const bool is_one_batch = pass.part_lines == pass.batch * pass.depth;
  const bool rounds = reduction == Reduction::sum && !format_of(value).is_integer();
  const bool is_alone = pass.across * pass.depth * pass.kept_lanes() == pass.width;
  // A thread counts up to a batch past the last part.
  const std::size_t places = (pass.parts + 1) * pass.part_lines * pass.pitch + pass.width;
  return detail::built_in_kernel(
      device, embedded::reduce_cu, "ferry_fold_rows",
      fmt::format("{}{}COMBINE={};IDENTITY={};IS_DOT={:d};IS_COMPENSATED={:d};BATCH={};SLABS={};"
                  "PLACE={};IS_ALIGNED={:d};IS_ONE_BATCH={:d};IS_ALONE={:d};IS_ONE_COLUMN={:d}",
                  cast_defines(in, value, out), pack_defines(in, pass.lanes),
                  combiners.at(static_cast<std::size_t>(reduction)), identity_of(reduction, value),
                  is_dot, rounds && !is_one_batch, pass.batch, pass.slabs_at_once,
                  word_type(places > INT32_MAX ? 8 : 4), pass.is_aligned, is_one_batch, is_alone,
                  pass.slabs.columns == 1));
}

struct Chain {
  std::vector<KernelPass> passes;
  std::vector<const detail::KernelState*> kernels;
};

Chain plan_chain(DeviceState& device, const Region& x, const Region* y,
                 const std::vector<Slabs>& steps, PassTypes types) {
  const DeviceInfo& info = device.info();
  const std::size_t start = x.byte_offset / x.type.size;
  const std::size_t common =
      alignment_of((y ? start ^ y->byte_offset / x.type.size : 0) | widest_access);
  std::size_t threads =
      std::bit_floor(std::min({std::size_t{256}, info.max_block_threads, info.max_block.x,
                               info.max_block.y, info.max_shared_bytes / most_total_bytes}));
  // A kernel's own limit on threads is known only once it is compiled.
  for (;; threads /= 2) {
    const auto plan = [&](Slabs slabs, PassTypes own, bool is_first) {
      KernelPass pass{slabs, own};
      choose_lanes(pass, is_first ? start : 0, is_first ? common : widest_access);
      shape_block(pass, threads);
      share_lines(pass, info);
      return pass;
    };
    Chain chain{chain_passes<KernelPass>(steps, types, plan), {}};
    for (const KernelPass& pass : chain.passes) chain.kernels.push_back(&kernel_for(device, pass));
    const auto fits = [&](const auto* kernel) {
      return kernel->limits.max_block_threads >= threads;
    };
    if (std::ranges::all_of(chain.kernels, fits) || threads == 1) return chain;
  }
}

void launch_pass(DeviceState& device, backend::Queue& queue, const KernelPass& pass,
                 const detail::KernelState& kernel, const Operand& out, const Operand& x,
                 const Operand& y) {
  const auto narrow = [](std::size_t number) { return static_cast<std::uint32_t>(number); };
  const PassArgument argument{
      pass.slabs.count,   pass.slabs.size(),
      pass.pitch,         pass.part_lines * pass.pitch,
      pass.results,       narrow(pass.windows()),
      narrow(pass.parts), static_cast<std::uint32_t>(std::countr_zero(pass.depth)),
      narrow(pass.width)};
  const Dim3 block{pass.across, pass.depth * pass.groups};
  const detail::SharedArray room{kernel.signature.parameters.back().type,
                                 block.x * block.y * pass.kept_lanes() * pass.slabs_at_once};
  detail::launch(device, queue, kernel, Grid::of(pass.blocks(), block),
                 {out.bytes(), out.offset(), x.bytes(), x.offset(), y.bytes(), y.offset(),
                  detail::to_argument(argument), detail::to_argument(room)});
}

/// Each pass but the last writes to its own stretch of the workspace, and so does the last if `out`
/// is null. Returns the workspace's lease, with `bytes` set to the last pass's output.
detail::Workspace::Lease launch_chain(DeviceState& device, backend::Queue& queue,
                                      const Chain& chain, const Region* out, const Region& x,
                                      const Region* y) {
  const auto bytes_of = [](const KernelPass& pass) {
    return pass.out_count() * format_of(pass.types.out).bytes;
  };
  constexpr std::size_t alignment = 256;
  const std::size_t kept = chain.passes.size() - (out ? 1 : 0);
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < kept; ++i) bytes += round_up(bytes_of(chain.passes[i]), alignment);

  detail::Workspace::Lease lease;
  if (bytes != 0) lease = device.workspace(queue).lease(device, bytes);
  Region from = x;
  for (std::size_t i = 0, used = 0; i < chain.passes.size(); ++i) {
    const KernelPass& pass = chain.passes[i];
    const Region to = i < kept ? detail::slice(lease.bytes, used, bytes_of(pass)) : *out;
    launch_pass(device, queue, pass, *chain.kernels[i], Operand(to), Operand(from),
                Operand(pass.types.is_dot ? *y : from));
    used += round_up(to.bytes(), alignment);
    from = to;
  }
  lease.bytes = from;
  return lease;
}

}  // namespace

void launch_reduction(DeviceState& device, backend::Queue& queue, const Region& out,
                      const Region& x, const Region* y, const std::vector<Slabs>& steps,
                      PassTypes types) {
  launch_chain(device, queue, plan_chain(device, x, y, steps, types), &out, x, y);
}

void launch_and_fetch(DeviceState& device, backend::Queue& queue, void* result, const Region& x,
                      const Region* y, PassTypes types) {
  const Chain chain = plan_chain(device, x, y, {{1, x.count, 1}}, types);
  const detail::Workspace::Lease lease = launch_chain(device, queue, chain, nullptr, x, y);
  queue.download(result, detail::span_of(lease.bytes));
  device.wait(queue);
}

}  // namespace ferry::ops
