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
  int* pivot = nullptr;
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
  unsigned* foreign = nullptr;
};

struct Shelf {
  Layer* layers;
  const int* table;
  int count;
};

struct Chooser {
  Ints first;
  Ints second;
  Ints* chosen;
};

struct Window {
  Window* first;
  int count;
};

}  // namespace

// clang-format off
template <> inline constexpr auto ferry::pointers<Matrix> = describe(many(&Matrix::rows, &Matrix::height).each(&Matrix::width), one(&Matrix::pivot));
template <> inline constexpr auto ferry::pointers<Layer> = describe(many(&Layer::values));
template <> inline constexpr auto ferry::pointers<PingPong> = describe(one(&PingPong::in), one(&PingPong::out));
template <> inline constexpr auto ferry::pointers<Reader> = describe(many(&Reader::begin, 3), many(&Reader::next, 0), many(&Reader::other, 3), one(&Reader::foreign));
template <> inline constexpr auto ferry::pointers<Window> = describe(many(&Window::first, &Window::count));
template <> inline constexpr auto ferry::pointers<Shelf> = describe(many(&Shelf::layers, &Shelf::count), many(&Shelf::table, &Shelf::count));
template <> inline constexpr auto ferry::pointers<Chooser> = describe(many(&Chooser::first), many(&Chooser::second), one(&Chooser::chosen));
// clang-format on

namespace {

class WithSharing : public test::OnDevice {
 protected:
  /// The device's copy of a pointer member.
  template <class T>
  static auto word_of(const auto& mirror, T* const& member) {
    return mirror.view(
        const_cast<std::uintptr_t&>(reinterpret_cast<const std::uintptr_t&>(member)));
  }
  static std::uintptr_t on_device(const auto& mirror, const auto& member) {
    return word_of(mirror, member).download().front();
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

TEST_P(MirrorSharing, WhatAKernelMakesWritableComesBackAtOnce) {
  Layer first{{1}};
  Layer second{{2}};
  PingPong layers{&first, &second};
  ferry::Mirror mirror(device, layers);
  const std::uintptr_t in = on_device(mirror, layers.in);
  word_of(mirror, layers.in).fill(on_device(mirror, layers.out));
  word_of(mirror, layers.out).fill(in);
  mirror.view(first.values).fill(3);
  mirror.pull();
  EXPECT_EQ(layers.out, &first);
  EXPECT_THAT(first.values, ElementsAre(3));
}

TEST_P(MirrorSharing, WhatACountLeavesOutStaysAsConstAsItWas) {
  std::vector<Layer> layers{{{1}}, {{2}}};
  Ints table{1, 1};
  Shelf shelf{layers.data(), table.data(), 2};
  ferry::Mirror mirror(device, shelf);
  mirror.view(shelf.count).fill(1);
  mirror.pull();
  table = {7, 7};
  mirror.view(layers[1].values).fill(9);
  mirror.pull();
  EXPECT_THAT(table, ElementsAre(7, 7));
  EXPECT_THAT(layers[1].values, ElementsAre(9));
}

TEST_P(MirrorSharing, APointerMayChooseAmongMembers) {
  Chooser chooser{{1}, {2}, &chooser.first};
  ferry::Mirror mirror(device, chooser);
  chooser.chosen = &chooser.second;
  mirror.push();
  mirror.view(chooser.second).fill(5);
  mirror.pull(chooser.chosen);
  EXPECT_THAT(chooser.second, ElementsAre(5));
}

TEST_P(MirrorSharing, TheRowsOfOneBlockStayTogetherWhateverElsePointsIntoIt) {
  Ints block(6);
  std::vector pointers{block.data(), &block[3]};
  for (int& pivot : block) {
    Matrix matrix{pointers.data(), 2, Width{3}, &pivot};
    const ferry::Mirror mirror(device, matrix);
    EXPECT_EQ(on_device(mirror, pointers[1]) - on_device(mirror, pointers[0]), 3 * sizeof(int));
  }
}

TEST_P(MirrorSharing, ACursorBetweenTwoArraysIsInEachOfItsOwnType) {
  Ints block(7);
  Reader reader{block.data(), &block[1], &block[3], reinterpret_cast<unsigned*>(&block[6])};
  ferry::Mirror mirror(device, reader);
  reader.next = reader.other;
  mirror.push();
  EXPECT_EQ(on_device(mirror, reader.next), on_device(mirror, reader.other));
  EXPECT_EQ(on_device(mirror, reader.next), on_device(mirror, reader.begin) + 3 * sizeof(int));
  reader.next += 3;
  mirror.push();
  EXPECT_EQ(on_device(mirror, reader.next), on_device(mirror, reader.other) + 3 * sizeof(int));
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
