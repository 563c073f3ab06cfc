// Smart pointers, spans and optionals in a Mirror, and what a single member costs.
#include <array>
#include <atomic>
#include <string>

#include "support/devices.hpp"
#include "support/shared_source.hpp"

namespace {

// clang-format off
// NOLINTBEGIN(modernize-avoid-c-arrays, modernize-use-using)
SHARED_SOURCE(particle_tree,
  struct Species { float charge; };
  struct Trail { int id; FERRY_SPAN(float) points; };
  struct Cell {
    FERRY_OPAQUE(std::string, 32) label;
    FERRY_UNIQUE_PTR(struct Cell) children[2];
    FERRY_SHARED_PTR(struct Species) species;
    FERRY_OPTIONAL(struct Trail) trail;
    FERRY_OPTIONAL(int) rank;
    float total;
  };
);

struct Forest {
  std::vector<std::unique_ptr<Species>> kinds;
  std::unique_ptr<float[]> weights;
  int count;
};
// NOLINTEND(modernize-avoid-c-arrays, modernize-use-using)
// clang-format on

struct CountedRow {
  float* values;
  int size;
};
std::atomic<std::size_t> rows_counted;

}  // namespace

template <>
inline constexpr auto ferry::pointers<Trail> = describe(many(&Trail::points));
template <>
inline constexpr auto ferry::pointers<Cell> =
    describe(opaque(&Cell::label), one(&Cell::children), one(&Cell::species), inside(&Cell::trail));
template <>
inline constexpr auto ferry::pointers<Forest> =
    describe(many(&Forest::kinds), many(&Forest::weights, &Forest::count));
template <>
inline constexpr auto ferry::pointers<CountedRow> = describe(
    many(&CountedRow::values, [](const CountedRow& row) { return ++rows_counted, row.size; }));

namespace {

class WithTree : public test::WithKernels {
 protected:
  WithTree() {
    root.label = "a label that is too long for the string itself";
    root.species = std::make_shared<Species>(Species{2});
    root.children[1] = std::make_unique<Cell>();
    leaf().species = root.species;
    leaf().trail = Trail{7, points};
  }

  Cell& leaf() { return *root.children[1]; }

  /// With `cell` and `leaf` at hand.
  void run(ferry::Mirror<Cell>& mirror, const std::string& body) {
    compile(particle_tree + std::string(R"(
      FERRY_KERNEL void k(FERRY_GLOBAL struct Cell* cell) {
        FERRY_GLOBAL struct Cell* leaf = ferry_follow(struct Cell, cell, cell->children[1]);)") +
            body + "}")
        .launch(ferry::Grid::of(1, 1), mirror);
  }

  std::array<float, 3> points{1, 2, 3};
  Cell root{};
};
ON_EVERY_DEVICE(MirrorWrappers, WithTree);

TEST_P(MirrorWrappers, AreFollowedAndComeBack) {
  ferry::Mirror mirror(device, root);
  run(mirror, R"(
    cell->total = !cell->children[0] + 2 * !cell->trail.has_value + 4 * leaf->trail.has_value +
                  8 * (leaf->species.data == cell->species.data);
    ferry_follow(struct Species, cell, leaf->species.data)->charge += leaf->trail.value.id;
    ferry_follow(float, cell, leaf->trail.value.points.data)[0] = leaf->trail.value.points.size--;
    leaf->rank.value = 5, leaf->rank.has_value = 1;
    leaf->species.ferry_owner = 0;)");
  mirror.pull();
  EXPECT_EQ(root.total, 15);
  EXPECT_EQ(root.species->charge, 9);
  EXPECT_EQ(leaf().species.use_count(), 2);
  EXPECT_EQ(leaf().rank, 5);
  EXPECT_THAT(std::vector(leaf().trail->points.begin(), leaf().trail->points.end()),
              testing::ElementsAre(3, 2));
  EXPECT_EQ(mirror.view(leaf().trail->points).size(), 2U);
}

TEST_P(MirrorWrappers, MayNotChangeHandsInAKernel) {
  ferry::Mirror mirror(device, root);
  run(mirror, R"(
    if (cell->total == 0) cell->children[0] = cell->children[1];
    if (cell->total == 1) leaf->trail.has_value = 0;)");
  EXPECT_REFUSED(mirror.pull(), "cell.children[0] owns its target");
  EXPECT_EQ(root.children[0], nullptr);
  root.total = 1;
  mirror.push();
  run(mirror, R"(
    if (cell->total == 0) cell->children[0] = cell->children[1];
    if (cell->total == 1) leaf->trail.has_value = 0;)");
  EXPECT_REFUSED(mirror.pull(), "cell.children[1].trail is a std::optional, and came back without");
  EXPECT_TRUE(leaf().trail);
}

TEST_P(MirrorWrappers, FollowASwapOnTheHostAndRefuseANewValue) {
  ferry::Mirror mirror(device, root);
  root.children[0].swap(root.children[1]);
  mirror.push();
  mirror.pull();
  EXPECT_EQ(root.children[0]->trail->id, 7);
  root.trail = Trail{1, points};
  EXPECT_REFUSED(mirror.push(), "cell.trail has gained its value");
  root.trail.reset();
  root.children[0]->trail.reset();
  EXPECT_REFUSED(mirror.push(), "cell.children[0].trail has lost its value");
}

ON_EVERY_DEVICE(MirrorMembers, test::OnDevice);

TEST_P(MirrorMembers, MayBeSmartPointersInAVectorOrToAnArray) {
  Forest forest{{}, std::make_unique<float[]>(4), 4};  // NOLINT(modernize-avoid-c-arrays)
  forest.kinds.resize(2);
  forest.kinds[1] = std::make_unique<Species>();
  ferry::Mirror mirror(device, forest);
  mirror.view(forest.weights).fill(3);
  mirror.view(forest.kinds[1]).fill({5});
  mirror.pull();
  EXPECT_EQ(forest.weights[3], 3);
  EXPECT_EQ(forest.kinds[1]->charge, 5);
}

TEST_P(MirrorMembers, AreMovedWithoutALookAtTheRest) {
  std::vector<float> values(40'000);
  std::vector<CountedRow> rows;
  for (std::size_t i = 0; i < values.size(); i += 4) rows.push_back({&values[i], 2});
  ferry::Mirror mirror(device, rows);
  rows_counted = 0;
  rows[500].values[1] = 8;
  mirror.push(rows[500].values);
  rows[500].values[1] = 0;
  mirror.pull(rows[500].values);
  EXPECT_EQ(rows[500].values[1], 8);
  EXPECT_LT(rows_counted, 20U);

  rows[500].size = 3;
  EXPECT_REFUSED(mirror.push(rows[500].size), "[500].values has 3 elements, where 2 were mirrored");
}

}  // namespace
