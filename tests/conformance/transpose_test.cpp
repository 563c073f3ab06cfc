#include <array>
#include <complex>

#include "support/devices.hpp"

namespace {

ON_EVERY_DEVICE(Transpose, test::WithKernels);

struct Case {
  std::size_t rows, cols;
  std::size_t out_offset = 0, in_offset = 0;  // In bytes.
};

template <std::size_t Size>
void check(const ferry::Device& device, test::Random& random, const Case& shape) {
  using Element = std::array<std::uint8_t, Size>;
  const auto [rows, cols, out_offset, in_offset] = shape;
  test::Guarded in(device, random, in_offset, rows * cols * Size);
  test::Guarded out(device, random, out_offset, rows * cols * Size);
  std::vector<Element> want(rows * cols);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t col = 0; col < cols; ++col) {
      std::copy_n(&in.initial()[(row * cols + col) * Size], Size, want[col * rows + row].begin());
    }
  }
  ferry::transpose(out.as<Element>(), in.as<const Element>(), rows, cols);
  EXPECT_TRUE(out.holds(want)) << rows << " x " << cols << " of " << Size << " bytes, from byte "
                               << in_offset << " to byte " << out_offset;
}

template <std::size_t Size>
void check_random_shapes(const ferry::Device& device, test::Random& random) {
  for (const Case& shape : {Case{1, 1}, {1, 77}, {77, 1}, {64, 64}, {256, 128}, {513, 511}}) {
    check<Size>(device, random, shape);
  }
  for (int round = 0; round < 25; ++round) {
    check<Size>(device, random,
                {random.between(17, 300), random.between(17, 300), Size * random.between(0, 40),
                 Size * random.between(0, 40)});
  }
}

TEST_P(Transpose, TurnsAMatrix) {
  using Complex = std::complex<double>;
  const auto in = device.upload(std::array<Complex, 6>{1, 2, 3, 4, 5, Complex(6, 7)});
  auto out = device.allocate<Complex>(6);
  ferry::transpose(out, in, 2, 3);
  EXPECT_EQ(out.download(), (std::vector<Complex>{1, 4, 2, 5, 3, Complex(6, 7)}));
}

TEST_P(Transpose, AgreesWithALoopOnEveryElementSize) {
  check_random_shapes<1>(device, random);
  check_random_shapes<2>(device, random);
  check_random_shapes<4>(device, random);
  check_random_shapes<8>(device, random);
  check_random_shapes<16>(device, random);
}

TEST_P(Transpose, TakesThinShapes) {
  for (std::size_t thin = 2; thin <= 17; ++thin) {
    const std::size_t length = random.between(thin, 40'000);
    check<4>(device, random, {thin, length, 4 * thin});
    check<4>(device, random, {length, thin, 4 * thin});
  }
  check<1>(device, random, {3, 100'003, 5});
  check<1>(device, random, {100'003, 3, 5});
  check<16>(device, random, {5003, 7});
}

TEST_P(Transpose, MovesSeveralElementsAtOnceWhereTheShapeAllows) {
  check<1>(device, random, {8 * 67UL, 8 * 35UL, 8, 24});
  check<1>(device, random, {4 * 67UL, 4 * 35UL, 4});
  check<1>(device, random, {4, 8 * 501UL});
  check<2>(device, random, {4 * 67UL, 4 * 35UL, 16, 8});
  check<4>(device, random, {2 * 67UL, 2 * 135UL, 8});
  check<4>(device, random, {2 * 2500UL, 2});
}

TEST_P(Transpose, TakesElementsThatAreNotAlignedToTheirSize) {
  check<4>(device, random, {70, 33, 1, 2});
  check<16>(device, random, {70, 33, 8, 4});
}

TEST_P(Transpose, WorksOnArraysLargerThanTheCache) {
  check<4>(device, random, {1024, 2048});
  check<4>(device, random, {1531, 1033, 4, 8});
  check<4>(device, random, {3, 500'009, 12});
  check<1>(device, random, {2049, 2307, 1, 3});
}

TEST_P(Transpose, RefusesBadInput) {
  auto a = device.allocate<float>(12);
  auto b = device.allocate<float>(12);
  EXPECT_REFUSED(ferry::transpose(a, b, 3, 5), "3 x 5 is 15", "input has 12");
  EXPECT_REFUSED(ferry::transpose(a.view(0, 6), b, 3, 4), "the output 6");
  EXPECT_REFUSED(ferry::transpose(a, b, 1ULL << 32, 1ULL << 32), "overflows");
  EXPECT_REFUSED(ferry::transpose(a, b, -3, -4), "negative");
  EXPECT_REFUSED(ferry::transpose(a, a, 3, 4), "overlap");
  EXPECT_REFUSED(ferry::transpose(a.view(0, 6), a.view(5, 6), 2, 3), "overlap");
  using Triple = std::array<float, 3>;
  EXPECT_FAILS(ferry::transpose(a.view().as<Triple>(), b.view().as<Triple>(), 2, 2), unsupported,
               "these have 12");
}

}  // namespace
