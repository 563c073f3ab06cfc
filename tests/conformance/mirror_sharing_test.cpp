// Graphs whose pointers share memory, and trade it. Views stand for kernels, so any device will do.
#include <array>

#include "support/devices.hpp"

namespace {

using Ints = std::vector<int>;
using testing::ElementsAre;

enum class Width : short { none };

struct Matrix {
  int** rows;
  int height;
  Width width;
};

struct Layer {
  Ints values;
};

struct PingPong {
  const Layer* in;
  Layer* out;
};

struct Reader {
  int* begin;
  int* next;
  int* other;
};

struct Window {
  Window* first;
  int count;
};

}  // namespace

// clang-format off
template <> inline constexpr auto ferry::pointers<Matrix> = describe(many(&Matrix::rows, &Matrix::height).each(&Matrix::width));
template <> inline constexpr auto ferry::pointers<Layer> = describe(many(&Layer::values));
template <> inline constexpr auto ferry::pointers<PingPong> = describe(one(&PingPong::in), one(&PingPong::out));
template <> inline constexpr auto ferry::pointers<Reader> = describe(many(&Reader::begin, 3), many(&Reader::next, 0), many(&Reader::other, 3));
template <> inline constexpr auto ferry::pointers<Window> = describe(many(&Window::first, &Window::count));
// clang-format on

namespace {

class WithSharing : public test::OnDevice {
 protected:
  /// What the device has in a pointer member.
  static std::uintptr_t on_device(const auto& mirror, int* const& member) {
    const auto& word = reinterpret_cast<const std::uintptr_t&>(member);
    return mirror.view(word).download().front();
  }
};

ON_EVERY_DEVICE(MirrorSharing, WithSharing);

TEST_P(MirrorSharing, AContainerIsAsConstAsThePointerThatNowLeadsToIt) {
  Layer first{{1}};
  Layer second{{2}};
  PingPong layers{&first, &second};
  ferry::Mirror mirror(device, layers);
  mirror.pull();
  layers = {&second, &first};
  mirror.push();
  mirror.view(first.values).fill(3);
  mirror.view(second.values).fill(4);
  mirror.pull();
  EXPECT_THAT(first.values, ElementsAre(3));
  EXPECT_THAT(second.values, ElementsAre(2));
}

TEST_P(MirrorSharing, RowsAreAsLongAsAnyOwnerCountsThem) {
  Ints row{1, 2, 3};
  int* pointer = row.data();
  std::vector<Matrix> matrices{{&pointer, 1, Width{1}}, {&pointer, 1, Width{3}}};
  ferry::Mirror mirror(device, matrices);
  mirror.view(row[2]).fill(9);
  mirror.pull(matrices[1]);
  EXPECT_THAT(row, ElementsAre(1, 2, 9));
  EXPECT_EQ(pointer, row.data());
  matrices[0].width = Width{4};
  EXPECT_REFUSED(mirror.push(), "matrix[0].rows[0] has 4 elements, where 3");
}

TEST_P(MirrorSharing, RowsFollowTheMatrixThatHasThemNow) {
  std::array rows{Ints{1}, Ints{2, 3, 4}};
  std::array pointers{rows[0].data(), rows[1].data()};
  std::vector<Matrix> matrices{{pointers.data(), 1, Width{1}}, {&pointers[1], 1, Width{3}}};
  ferry::Mirror mirror(device, matrices);
  std::swap(matrices[0], matrices[1]);
  mirror.push();
  mirror.view(matrices[0].rows[0]).fill(7);
  mirror.view(matrices[1].height).fill(0);
  mirror.view(matrices[1].width).fill(Width{-1});
  mirror.pull();
  mirror.push();
  EXPECT_THAT(rows, ElementsAre(Ints{1}, Ints{7, 7, 7}));
}

TEST_P(MirrorSharing, TheRowsOfOneBlockStayTogether) {
  Ints block(6);
  std::vector pointers{block.data(), &block[3]};
  Matrix matrix{pointers.data(), 2, Width{3}};
  const ferry::Mirror mirror(device, matrix);
  EXPECT_EQ(on_device(mirror, pointers[1]) - on_device(mirror, pointers[0]), 3 * sizeof(int));
}

TEST_P(MirrorSharing, ACursorAtItsArraysEndDoesNotJumpToTheNext) {
  Ints block(6);
  Reader reader{block.data(), &block[1], &block[3]};
  ferry::Mirror mirror(device, reader);
  reader.next = &block[3];
  mirror.push();
  EXPECT_EQ(on_device(mirror, reader.next) - on_device(mirror, reader.begin), 3 * sizeof(int));
}

// With a step for each element of each window, this would take hours.
TEST_P(MirrorSharing, ManyWindowsOnTwoPools) {
  constexpr std::size_t half = 100'000;
  std::array pools{std::vector<Window>(2 * half), std::vector<Window>(2 * half)};
  for (std::size_t i = 0; i < 4 * half; ++i)
    pools[i % 2][i / 2] = {&pools[i / 2 % 2][half - i / 4], half};
  ferry::Mirror mirror(device, pools[0]);
  mirror.view(pools[1].back().count).fill(1);
  mirror.pull(pools[0].front());
  EXPECT_EQ(pools[1].back().count, 1);
}

}  // namespace
