#include "executor/warp_plan.hpp"

#include <fmt/core.h>

#include <mutex>
#include <set>
#include <variant>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/unicode.hpp"
#include "executor/executor.hpp"
#include "executor/limits.hpp"

namespace ferry::executor {
namespace {

using ferry_sim::WarpRows;
using ferry_sim::Widened;

/// With fewer threads than this in a vector, the idle lanes cost more than the others gain.
constexpr unsigned fewest_lanes = 5;

std::uint64_t count_vectors(Index block, unsigned row_lanes) {
  return divide_up(divide_up(block.x, row_lanes) * block.y * block.z, warp_lanes / row_lanes);
}

std::vector<WarpRows> deal_threads(Index block, unsigned row_lanes) {
  std::vector<WarpRows> warps;
  warps.reserve(count_vectors(block, row_lanes));
  for (unsigned rank = 0, lane = 0; rank < volume(block); lane = (lane + row_lanes) % warp_lanes) {
    const WarpRows::Row row{index_of(rank, block), rank};
    const unsigned threads = std::min(row_lanes, block.x - row.first.x);
    if (lane == 0) warps.push_back({{row, row}, 0});
    warps.back().rows[lane / row_lanes] = row;
    warps.back().lanes |= ~0U >> (warp_lanes - threads) << lane;
    rank += threads;
  }
  return warps;
}

/// The code to run, or the reason why there is none.
std::variant<const Widened*, const char*> choose(const ferry_sim::Kernel& kernel,
                                                 const ferry_sim::Configuration& configuration) {
  const Index block = configuration.block;
  if (std::uint64_t{configuration.grid.x} * block.x > ferry_sim::max_widened_columns)
    return "its grid is more than 2^30 threads wide";
  const char* reason = kernel.why_not_widened;
  for (const Widened& code : kernel.widened.items()) {
    const std::uint64_t vectors = count_vectors(block, code.row_lanes);
    if (code.needs_whole_warps && vectors * warp_lanes != volume(block)) {
      reason = "its lanes work together, and the rows of this block do not fill whole warps";
    } else if (vectors > max_vectors || vectors * fewest_lanes > volume(block)) {
      reason = "the rows of this block are too short for vectors to pay";
    } else {
      return &code;
    }
  }
  return reason;
}

void say_once(const std::string& line) {
  static std::mutex mutex;
  // Never destroyed, so that kernels can run at exit.
  static auto& said = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  if (said.insert(line).second) fmt::print(stderr, "ferry: {}\n", printable(line));
}

}  // namespace

VectorSetting vector_setting() {
  const std::string word = environment("FERRY_VECTORS");
  if (word == "off") return VectorSetting::off;
  if (word == "explain") return VectorSetting::explain;
  if (!word.empty() && word != "on")
    refuse(fmt::format("FERRY_VECTORS is \"{}\", not on, off or explain", word));
  return VectorSetting::on;
}

WarpPlan plan_warps(const ferry_sim::Kernel& kernel,
                    const ferry_sim::Configuration& configuration) {
  static const VectorSetting setting = vector_setting();
  if (setting == VectorSetting::off) return {};
  const auto choice = choose(kernel, configuration);
  const Widened* const* const code = std::get_if<const Widened*>(&choice);
  if (setting == VectorSetting::explain) {
    say_once(fmt::format("kernel {}, in blocks of {}, runs {}{}", name_of(kernel),
                         to_string(configuration.block),
                         code ? "a warp as one vector" : "a lane at a time: ",
                         code ? "" : std::get<const char*>(choice)));
  }
  if (!code) return {};
  return {*code, deal_threads(configuration.block, (*code)->row_lanes)};
}

}  // namespace ferry::executor
