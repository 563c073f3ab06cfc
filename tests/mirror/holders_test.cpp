// What a Mirror can tell of a type at compile time, and its owning array.
#include <gmock/gmock.h>

#include <complex>
#include <ferry/mirror.hpp>
#include <optional>
#include <string>

namespace ferry::detail {
namespace {

// NOLINTBEGIN(modernize-avoid-c-arrays)
struct Plain {
  int large[10'000];
  std::complex<float> phase;
  std::optional<int> maybe;
  std::pair<int, float> pair;
  unsigned bits : 3;
  union {
    int whole;
    float real;
  };
};

struct Pointers {
  Plain plain;
  float* single;
  char* grid[3][2];
  std::array<int*, 2> pair;
  std::pair<int, int*> tagged;
  void (*function)();
};

struct Nested {
  bool flag;
  Pointers inner[2];
  std::string text;
  std::span<int> view;
  std::unique_ptr<int> owned;
  std::optional<Pointers> maybe;
};
// NOLINTEND(modernize-avoid-c-arrays)

struct Greedy {
  Greedy() = default;
  template <class Anything>
  Greedy(Anything) {}
};

struct HoldsGreedy {
  Greedy greedy;
};

struct Derived : Pointers {
  int more;
};

TEST(Holders, AreCountedMemberByMember) {
  EXPECT_EQ(count_holders<Plain>(), 0);
  EXPECT_EQ(count_holders<HoldsGreedy>(), 0);
  EXPECT_EQ(count_holders<Pointers>(), 5);
  EXPECT_EQ(count_holders<Nested>(), 5);
  EXPECT_EQ(count_holders<Derived>(), 1);
}

TEST(Array, BehavesAsAVectorDoes) {
  using testing::ElementsAre;
  Array<std::string> array{"a", "b"};
  array.push_back(array[0]);
  Array<std::string> copy = array;
  array.resize(1);
  array.resize(2);
  EXPECT_THAT(array, ElementsAre("a", ""));
  EXPECT_EQ(copy.capacity(), 4U);
  array = std::move(copy);
  EXPECT_THAT(array, ElementsAre("a", "b", "a"));
  array.clear();
  EXPECT_TRUE(array.empty());
  EXPECT_EQ(Array<int>(1), Array<int>{0});
  EXPECT_THAT(Array<int>(2), ElementsAre(0, 0));
}

}  // namespace
}  // namespace ferry::detail
