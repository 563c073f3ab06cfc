// Times several tilings of seeded random permutes on a GPU, and prints what the planner's model
// counts for each, as CSV for fit_prices.py. Unlike the other benchmarks, it uses the library's
// insides.
#include <fmt/format.h>

#include <cmath>
#include <ferry/ferry.hpp>
#include <numeric>
#include <random>

#include "core/arithmetic.hpp"
#include "core/thread_pool.hpp"
#include "ops/permute/model.hpp"
#include "ops/permute/plan.hpp"

namespace ferry::ops {
namespace {

constexpr std::size_t most_bytes = gib;
constexpr std::array<std::size_t, 12> ranks{0, 1, 2, 3, 4, 6, 8, 11, 15, 20, 28, 40};

/// 2 to 7 axes of uneven lengths, elements of 1 to 8 bytes, and from 64 MiB in all.
Problem random_problem(std::mt19937& random) {
  for (;;) {
    std::vector<double> weights(2 + random() % 6);
    for (double& weight : weights)
      weight = std::pow(std::uniform_real_distribution(0.15, 1.0)(random), 1.5);
    const std::size_t element_bytes = random() % 4 == 0 ? 1 + random() % 8 : 1UL << random() % 4;
    const double bits =
        std::uniform_real_distribution(26.0, 30.0)(random) - std::log2(element_bytes);
    Shape shape;
    for (const double weight : weights)
      shape.push_back(
          std::lround(std::exp2(bits * weight / std::reduce(weights.begin(), weights.end()))));
    std::vector<int> axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::shuffle(axes, random);

    Problem problem = simplify(shape, axes, element_bytes, chunk_bytes);
    problem.in.alignment = chunk_bytes;
    problem.out.alignment = 2 * sector_bytes;
    if (!problem.keeps_order() && problem.bytes(problem.in) <= most_bytes) return problem;
  }
}

void time_tilings(const Device& device, int number, const Problem& problem,
                  Buffer<std::uint32_t>& out, const Buffer<std::uint32_t>& in) {
  DeviceState& state = *detail::state_of(device);
  std::array<Plan, ranks.size()> plans;
  parallel_for(ranks.size(), [&](std::size_t i) {
    try {
      plans[i] = plan_tiles(state, problem, ranks[i]);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::unsupported) throw;  // Else it has fewer tilings than that.
    }
  });

  const std::size_t bytes = problem.bytes(problem.in);
  const auto to = out.view(0, bytes / sizeof(std::uint32_t));
  const auto from = in.view(0, to.size());
  const auto run = [&](const Plan& plan) {
    plan(state.default_queue(), detail::region(out), detail::region(in), {});
  };
  // The kernel that serves all shapes gives the result that each tiling must have.
  run(plan_registers(state, problem));
  const std::uint64_t checksum = dot(to, from);
  for (std::size_t i = 0; i < ranks.size() && plans[i]; ++i) {
    const std::vector<Timing> times =
        measure(device.default_queue(),
                {[&](std::size_t) { copy(to, from); }, [&](std::size_t) { run(plans[i]); }},
                {.samples = 3, .runs_per_sample = most_bytes / bytes});
    to.fill(0);
    run(plans[i]);
    if (dot(to, from) != checksum) throw std::runtime_error("a tiling gives a wrong result");
    const Tile tile = best_for_block(problem, device.info(), 256, ranks[i]).tile;
    const auto events =
        std::bit_cast<std::array<double, 9>>(events_on_gpu(problem, tile, device.info()));
    fmt::print("{},{},{},{},{}\n", number, bytes, bytes_per_cycle(device.info()),
               times[1].seconds / times[0].seconds, fmt::join(events, ","));
  }
}

}  // namespace
}  // namespace ferry::ops

int main() try {
  const ferry::Device device = ferry::Device::open("gpu");
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the cases have to repeat.
  std::vector<std::uint32_t> words(ferry::ops::most_bytes / sizeof(std::uint32_t));
  std::ranges::generate(words, std::ref(random));
  const auto in = device.upload(words);
  auto out = device.allocate<std::uint32_t>(words.size());

  fmt::print(
      "case,bytes,bytes_per_cycle,copies,in_runs,out_runs,split_reads,split_writes,"
      "reread_bytes,words,crowding,tiles,tail_bytes\n");
  for (int number = 0; number < 120; ++number)
    ferry::ops::time_tilings(device, number, ferry::ops::random_problem(random), out, in);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
