// The planner's arithmetic, on far more shapes than there is time to compile kernels for.
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/recent.hpp"
#include "ops/permute/model.hpp"
#include "support/expect.hpp"
#include "support/permutes.hpp"

namespace ferry::ops {
namespace {

using Numbers = std::vector<std::size_t>;
using testing::ElementsAre;

Problem random_problem(test::Random& random, std::size_t max_bits) {
  for (;;) {
    const auto [shape, axes, size, in, out] =
        test::random_permute(random, std::size_t{1} << random.between(8, max_bits));
    Problem problem = simplify(shape, axes, size, alignment_of(in | out | chunk_bytes));
    problem.in.alignment = alignment_of(in | chunk_bytes);
    problem.out.alignment = alignment_of(out | sector_bytes);
    if (!problem.keeps_order()) return problem;
  }
}

/// Calls `visit` with the indices of each number of `digits` that lies within `limits`, and fails
/// unless that is each index once.
void expect_each_once(const Digits& digits, const Numbers& limits,
                      const std::function<void(const Numbers&)>& visit) {
  std::vector<int> visits(std::accumulate(limits.begin(), limits.end(), 1UL, std::multiplies()));
  Numbers at(limits.size());
  for (std::size_t number = 0; number < count(digits); ++number) {
    std::ranges::fill(at, 0);
    for (std::size_t rest = number; const Digit& digit : digits) {
      at[digit.axis] += std::exchange(rest, rest / digit.extent) % digit.extent * digit.step;
    }
    if (!std::ranges::equal(at, limits, std::less())) continue;
    std::size_t flat = 0;
    for (std::size_t axis = 0; axis < at.size(); ++axis) flat = flat * limits[axis] + at[axis];
    ++visits[flat];
    visit(at);
  }
  EXPECT_EQ(std::ranges::count(visits, 1), std::ssize(visits));
}

TEST(PermutePlan, DropsUnitAxesMergesNeighboursAndWidensElements) {
  const Problem picture = simplify({64, 1, 1080, 1920, 3}, {0, 4, 2, 1, 3}, 1, 16);
  EXPECT_THAT(picture.extents, ElementsAre(3, 1080 * 1920, 64));
  EXPECT_THAT(picture.out.order, ElementsAre(1, 0, 2));

  const Problem heads = simplify({4096, 32, 64}, {1, 0, 2}, 2, 16);
  EXPECT_EQ(heads.in.word_bytes(), 16U);
  EXPECT_THAT(heads.extents, ElementsAre(8, 32, 4096));
  EXPECT_THAT(simplify({5, 7, 2}, {1, 0, 2}, 2, 16).extents, ElementsAre(7, 5));
  EXPECT_THAT(simplify({5, 7}, {1, 0}, 4, 2).extents, ElementsAre(2, 7, 5));
  EXPECT_TRUE(simplify({5, 1, 7}, {1, 0, 2}, 3, 16).keeps_order());
}

void expect_sound_stage(const Stage& stage, const Layout& layout, const BlockWork& work) {
  Digits digits;
  for (const std::size_t axis : layout.order) digits.push_back({axis, work.tile.extents[axis]});
  std::vector<bool> is_used(stage.bytes);
  std::size_t faults = 0;
  expect_each_once(digits, work.tile.extents, [&](const Numbers& at) {
    const std::size_t place = std::inner_product(at.begin(), at.end(), stage.strides.begin(), 0UL);
    const std::size_t address =
        std::inner_product(at.begin(), at.end(), layout.strides.begin(), 0UL);
    faults += place % chunk_bytes != address % chunk_bytes || is_used.at(place) ||
              place + layout.word_bytes() + chunk_bytes > stage.bytes;
    is_used[place] = true;
  });
  EXPECT_EQ(faults, 0U);
}

void expect_each_pack_once(const Problem& problem, const BlockWork& work) {
  const auto [words, axis, slice, alignment] = work.transpose.packing;
  const std::size_t pack_bytes = words * problem.in.word_bytes();
  Numbers packs = work.tile.extents;
  packs[axis] =
      divide_up(packs[axis] * problem.in.strides[axis] + pack_bytes - alignment, pack_bytes);
  std::fill_n(packs.begin(), axis, 1);
  Digits digits = work.transpose.lanes;
  for (const Digit& step : work.transpose.steps) {
    digits.push_back(step);
    EXPECT_EQ(step.axis == axis ? step.step * words % slice
                                : step.step * problem.in.strides[step.axis] % pack_bytes,
              0U);
  }
  expect_each_once(digits, packs, [](const Numbers&) {});
}

TEST(PermutePlan, TurnsEachWordOnceInStagesThatFit) {
  test::Random random(11);
  for (int round = 0; round < 150 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    const Problem problem = random_problem(random, 36);
    DeviceInfo device;
    device.language = random.between(0, 1) ? Language::cuda : Language::opencl;
    device.compute_units = random.between(1, 200);
    device.max_shared_bytes = random.between(8, 228) * kib;
    const BlockWork work = best_for_block(problem, device, random.between(1, 256));
    EXPECT_LE(work.transpose.shared_bytes(), device.max_shared_bytes);
    expect_each_pack_once(problem, work);
    expect_sound_stage(work.transpose.in, problem.in, work);
    expect_sound_stage(work.transpose.out, problem.out, work);
  }
}

TEST(PermutePlan, NumbersEachTileOnce) {
  test::Random random(12);
  for (int round = 0; round < 150 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    const Problem problem = random_problem(random, 27);
    const Tile tile = best_for_core(problem, 16);
    Numbers counts;
    for (const std::size_t axis : problem.in.order)
      counts.push_back(tiles_along(problem, tile, axis));
    const Digits order = tile_order(problem, tile, problem.out, problem.in, 48 * mib);
    expect_each_once(order, counts, [](const Numbers&) {});
    EXPECT_LE(count(order), 2 * tile_count(problem, tile));
  }
}

TEST(PermutePlan, OverlapsTilesOnlyWhereWritesWouldSplitSectors) {
  DeviceInfo device;
  device.language = Language::cuda;
  device.compute_units = 132;
  device.max_shared_bytes = 227 * kib;
  const auto overlap = [&](const Shape& shape) {
    Problem problem = simplify(shape, {1, 0}, 4, 16);
    problem.in.alignment = problem.out.alignment = sector_bytes;
    return best_for_block(problem, device, 256).tile.overlap;
  };
  EXPECT_EQ(overlap({5000, 7001}), 0U);
  EXPECT_EQ(overlap({5001, 7000}), 7U);
}

TEST(Recent, ForgetsWhatWasUsedLongestAgo) {
  Recent<std::string> recent(2);
  std::string made;
  for (const char* key : {"a", "b", "a", "c", "a", "b"}) {
    const auto make = [&] { return made += key, std::make_shared<std::string>(key); };
    EXPECT_EQ(*recent.find_or_make(key, make), key);
  }
  EXPECT_EQ(made, "abcb");
}

}  // namespace
}  // namespace ferry::ops
