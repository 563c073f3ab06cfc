#include <array>

#include "support/devices.hpp"

namespace {

using ferry::Buffer;
using ferry::Grid;

ON_EVERY_DEVICE(Arguments, test::WithKernels);

TEST_P(Arguments, AreCheckedBeforeAnythingRuns) {
  const ferry::Kernel kernel = compile(
      "FERRY_KERNEL void k(FERRY_GLOBAL float* FERRY_RESTRICT out, FERRY_GLOBAL const float* in, "
      "int n)"
      "{ out[0] = in[n]; }");
  Buffer<float> out = device.upload(std::array{-1.0F});
  const Buffer<float> in = device.upload(std::array{5.0F, 6.0F});
  const Grid one = Grid::of(1, 1);

  EXPECT_REFUSED(kernel.launch(one, out, in), "k(float*", "takes 3 arguments, and got 2");
  EXPECT_REFUSED(kernel.launch(one, out, in, 1, 2), "got 4");
  EXPECT_REFUSED(kernel.launch(one, out, 1.5F, 1), "argument 2 (const float*", "takes a buffer",
                 "the float32 1.5");
  EXPECT_REFUSED(kernel.launch(one, out, in, in), "argument 3 (int", "takes a value");
  EXPECT_REFUSED(kernel.launch(one, out, in, nullptr), "got nullptr");
  EXPECT_REFUSED(kernel.launch(one, out, device.allocate<int>(2), 1), "elements of float32",
                 "buffer of int32");
  EXPECT_REFUSED(kernel.launch(one, out, device.allocate<double>(2), 1), "buffer of float64");
  EXPECT_REFUSED(kernel.launch(one, in, in, 1), "argument 1", "const buffer");
  EXPECT_REFUSED(kernel.launch(one, std::as_const(out).view(), in, 1), "const buffer");
  EXPECT_REFUSED(kernel.launch(one, out, ferry::shared<float>(2), 1), "a shared array");
  EXPECT_REFUSED(kernel.launch(one, out, Buffer<float>(), 1), "never allocated");
  const std::string other = info.id == "cpu" ? "sim" : "cpu";
  EXPECT_REFUSED(kernel.launch(one, out, ferry::Device::open(other).allocate<float>(2), 1),
                 "argument 2", "belongs to " + other);
  EXPECT_REFUSED(kernel.launch(Grid::covering(0), out, in), "takes 3 arguments");
  EXPECT_EQ(out.download().front(), -1);

  kernel.launch(one, out, in, 1);
  EXPECT_EQ(out.download().front(), 6);
}

TEST_P(Arguments, ScalarsConvertWhereTheValueFits) {
  const ferry::Kernel kernel = compile(
      "FERRY_KERNEL void k(FERRY_GLOBAL ferry_i64* out, ferry_u8 a, int b, ferry_u64 c, float d)"
      "{ *out = a + (ferry_i64)b + (ferry_i64)c + (ferry_i64)(d * 10); }");
  const auto sum = [&](auto... values) { return result_of<std::int64_t>(kernel, values...); };
  enum class Small : short { seven = 7 };
  EXPECT_EQ(sum(255, std::size_t{1000}, 1LL << 40, 0.25), 255 + 1000 + (1LL << 40) + 2);
  EXPECT_EQ(sum(true, -3.0, Small::seven, 2), 1 - 3 + 7 + 20);
  EXPECT_REFUSED(sum(256, 0, 0, 0), "argument 2", "the int32 256 does not fit in uint8");
  EXPECT_REFUSED(sum(0, std::size_t{1} << 31, 0, 0), "2147483648 does not fit in int32");
  EXPECT_REFUSED(sum(0, 0.5, 0, 0), "0.5 does not fit in int32");
  EXPECT_REFUSED(sum(0, 0, -1, 0), "-1 does not fit in uint64");
  EXPECT_REFUSED(sum(0, 0, 0, 1e300), "does not fit in float32");
}

TEST_P(Arguments, AreCheckedThroughTypedefsAndStructs) {
  struct Pair {
    float scale;
    int shift;
  };
  struct Triple {
    float scale;
    int shift, extra;
  };
  const ferry::Kernel kernel = compile(R"(
      typedef float real;
      typedef unsigned short count_t;
      typedef struct { real scale; int shift; } Pair;
      struct Opaque;
      FERRY_KERNEL void k(FERRY_GLOBAL real* out, Pair pair, FERRY_GLOBAL const Pair* pairs, count_t n,
                          FERRY_GLOBAL const struct Opaque* unused) {
        *out = pair.scale * pairs[n].scale + pair.shift + pairs[n].shift;
      })");
  const Pair pair{2, 3};
  const auto pairs = device.upload(std::array{Pair{}, Pair{5, 7}});
  EXPECT_EQ(result_of<float>(kernel, pair, pairs, 1L, pairs), 20);
  EXPECT_REFUSED(result_of<int>(kernel, pair, pairs, 1, pairs), "elements of float32");
  EXPECT_REFUSED(result_of<float>(kernel, Triple{}, pairs, 1, pairs), "takes a 8-byte struct",
                 "a 12-byte struct");
  EXPECT_REFUSED(result_of<float>(kernel, 1.0, pairs, 1, pairs), "the float64 1");
  EXPECT_REFUSED(result_of<float>(kernel, pair, device.allocate<Triple>(2), 1, pairs),
                 "buffer of 12-byte struct");
  EXPECT_REFUSED(result_of<float>(kernel, pair, pairs, 70'000, pairs), "does not fit in uint16");
}

TEST_P(Arguments, AreCheckedThroughTheNameOfAnArrayType) {
  const ferry::Kernel kernel = compile(R"(
      typedef FERRY_ARRAY(int) Row;
      FERRY_KERNEL void k(FERRY_GLOBAL int* out, FERRY_GLOBAL const Row* row) { *out = row->size; })");
  struct Row {
    std::uint64_t data, size, capacity;
  };
  EXPECT_EQ(result_of<int>(kernel, device.upload(std::array{Row{0, 7, 7}})), 7);
  EXPECT_REFUSED(result_of<int>(kernel, device.allocate<std::array<char, 5>>(8)), "5-byte");
}

TEST_P(Arguments, VectorPointersTakeLanesAndVoidPointersAnything) {
  const ferry::Kernel kernel = compile(R"(
      FERRY_KERNEL void k(FERRY_GLOBAL float* out, FERRY_GLOBAL const float4* in, FERRY_GLOBAL const void* any) {
        *out = in->w + (any ? *(FERRY_GLOBAL const short*)any : 0);
      })");
  const auto lanes = device.upload(std::array{1.0F, 2.0F, 3.0F, 4.0F, 5.0F});
  EXPECT_EQ(result_of<float>(kernel, lanes, device.upload(std::array<short, 1>{10})), 14);
  EXPECT_EQ(result_of<float>(kernel, lanes.view(0, 4).as<std::array<float, 4>>(), nullptr), 4);
  EXPECT_EQ(result_of<float>(kernel, lanes, device.allocate<char>(0)), 4);
  EXPECT_REFUSED(result_of<float>(kernel, device.allocate<int>(4), nullptr), "float4",
                 "buffer of int32");
  EXPECT_REFUSED(result_of<float>(kernel, lanes.view(1, 4), nullptr), "misaligned", "byte 4");
}

TEST_P(Arguments, ViewsReachTheKernelIfTheDeviceCanAlignThem) {
  const ferry::Kernel kernel = compile("FERRY_KERNEL void k(FERRY_GLOBAL int* out) { *out = 9; }");
  const std::size_t step = std::max<std::size_t>(1, info.view_alignment / sizeof(int));
  std::vector<int> want(4 * step);
  Buffer<int> buffer = device.upload(want);
  kernel.launch(Grid::of(1, 1), buffer.view(3 * step, 1));
  if (step > 1) {
    EXPECT_REFUSED(kernel.launch(Grid::of(1, 1), buffer.view(1, 1)), "misaligned",
                   "multiple of " + std::to_string(info.view_alignment));
  }
  want[3 * step] = 9;
  EXPECT_EQ(buffer.download(), want);
}

/// A buffer of three parts, which hold ones, twos and threes.
class WithParts : public test::WithKernels {
 protected:
  void SetUp() override {
    need_kernels();
    for (std::size_t i = 0; i < 3; ++i) parts(i, 1).fill(static_cast<int>(i) + 1);
  }

  ferry::View<int> parts(std::size_t first, std::size_t count) {
    return buffer.view(first * step, count * step);
  }
  void add_firsts(const ferry::View<int>& sum, const ferry::View<int>& a,
                  const ferry::View<int>& b) {
    compile(
        "FERRY_KERNEL void k(FERRY_GLOBAL int* sum, FERRY_GLOBAL const int* a, "
        "FERRY_GLOBAL const int* b) { *sum = *a + *b; }")
        .launch(Grid::of(1, 1), sum, a, b);
  }
  std::array<int, 3> firsts() const {
    const std::vector<int> all = buffer.download();
    return {all[0], all[step], all[2 * step]};
  }

  const std::size_t step = std::max<std::size_t>(2, info.view_alignment / sizeof(int));
  Buffer<int> buffer = device.allocate<int>(3 * step);
};

ON_EVERY_DEVICE(TwoViews, WithParts);

TEST_P(TwoViews, MayBeWrittenIfTheyLieApart) {
  add_firsts(parts(0, 1), parts(1, 1), parts(2, 1));
  add_firsts(parts(2, 1), parts(0, 1), parts(1, 1));
  EXPECT_THAT(firsts(), testing::ElementsAre(5, 2, 7));
}

TEST_P(TwoViews, MayBeWrittenIfTheyStartTogether) {
  add_firsts(parts(0, 1), parts(0, 3), parts(0, 2));
  add_firsts(parts(1, 1), parts(1, 2), parts(0, 1));
  EXPECT_THAT(firsts(), testing::ElementsAre(2, 4, 3));
}

TEST_P(TwoViews, MayOverlapIfTheyAreOnlyRead) {
  add_firsts(parts(2, 1), parts(0, 2), parts(1, 1));
  add_firsts(parts(0, 1), parts(1, 2), parts(2, 1));
  EXPECT_THAT(firsts(), testing::ElementsAre(5, 2, 3));
}

TEST_P(TwoViews, AreRefusedByOpenClIfOneIsWrittenAndTheyOverlapInPart) {
  if (info.language != ferry::Language::opencl) {
    add_firsts(parts(1, 1), parts(0, 3), parts(2, 1));
    EXPECT_THAT(firsts(), testing::ElementsAre(1, 4, 3));
    return;
  }
  EXPECT_REFUSED(add_firsts(parts(1, 1), parts(0, 3), parts(2, 1)), "argument 1 (int* sum)",
                 "starts inside argument 2", "the buffer and an offset");
  EXPECT_REFUSED(add_firsts(parts(0, 2), parts(2, 1), parts(1, 1)),
                 "argument 3 (const int* b) starts inside argument 1");
  // The first two go as one sub-buffer, which is written and holds the third.
  EXPECT_REFUSED(add_firsts(parts(0, 1), parts(0, 3), parts(2, 1)), "starts inside argument 2");
  EXPECT_THAT(firsts(), testing::ElementsAre(1, 2, 3));
}

}  // namespace
