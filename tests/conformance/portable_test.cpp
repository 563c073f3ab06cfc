// What <ferry/kernel.h> offers beyond indices and barriers.
#include <ferry/kernel.h>

#include <array>
#include <cmath>
#include <numeric>

#include "support/devices.hpp"

namespace {

ON_EVERY_DEVICE(Portable, test::WithKernels);

TEST_P(Portable, LoadsAndStoresSixteenBitFloats) {
  const ferry::Kernel kernel = compile(R"(
    FERRY_KERNEL void k(FERRY_GLOBAL ferry_bfloat16* out, FERRY_GLOBAL ferry_half* halves) {
      FERRY_SHARED ferry_bfloat16 staged[4];
      const ferry_u32 i = ferry_thread_index(0);
      ferry_store_bfloat16(staged + i, ferry_load_half(halves + i));
      ferry_store_bfloat16(out + i, ferry_load_bfloat16(staged + i));
      ferry_store_half(halves + i, ferry_load_half(halves + i) + 0.125f);
    })");
  using ferry::BFloat16;
  using ferry::Half;
  auto halves = device.upload(std::array{Half(257), Half(259), Half(0x1p-24), Half(-INFINITY)});
  auto out = device.allocate<BFloat16>(4);
  kernel.launch(ferry::Grid::of(1, 4), out, halves);
  EXPECT_TRUE(test::same(out.download(), std::array{BFloat16(256), BFloat16(260), BFloat16(0x1p-24),
                                                    BFloat16(-INFINITY)}));
  EXPECT_TRUE(test::same(halves.download(),
                         std::array{Half(257), Half(259), Half(0.125), Half(-INFINITY)}));
}

TEST_P(Portable, HasAtomicsOnFloatsInBothMemories) {
  const ferry::Kernel kernel = compile(R"(
    FERRY_KERNEL void k(FERRY_GLOBAL float* out, FERRY_SHARED_ARRAY(float) own) {
      const float value = (float)ferry_global_index(0) - 100;
      if (ferry_thread_index(0) == 0) own[0] = 0;
      ferry_barrier();
      ferry_atomic_add(own, value);
      ferry_atomic_min(out + 1, value);
      ferry_atomic_max(out + 2, value);
      ferry_barrier();
      if (ferry_thread_index(0) == 0) ferry_atomic_add(out, own[0]);
      if (value == 0) out[4] = ferry_atomic_compare_exchange(out + 3, ferry_atomic_exchange(out + 5, 1), 9);
    })");
  auto out = device.upload(std::array<float, 6>{0.5, NAN, -500, 7, 0, 7});
  kernel.launch(ferry::Grid::of(4, 64), out, ferry::shared<float>(1));
  EXPECT_THAT(out.download(), testing::ElementsAre(7040.5, -100, 155, 9, 7, 1));
}

TEST_P(Portable, SpellsMathOneWay) {
  const double x = 0.75;
  const std::vector<std::pair<std::string, double>> calls{
      // clang-format off
      {"sqrt(x)", std::sqrt(x)}, {"rsqrt(x)", 1 / std::sqrt(x)}, {"cbrt(x)", std::cbrt(x)},
      {"exp(x)", std::exp(x)}, {"exp2(x)", std::exp2(x)}, {"expm1(x)", std::expm1(x)},
      {"log(x)", std::log(x)}, {"log2(x)", std::log2(x)}, {"log10(x)", std::log10(x)},
      {"log1p(x)", std::log1p(x)}, {"sin(x)", std::sin(x)}, {"cos(x)", std::cos(x)},
      {"tan(x)", std::tan(x)}, {"asin(x)", std::asin(x)}, {"acos(x)", std::acos(x)},
      {"atan(x)", std::atan(x)}, {"sinh(x)", std::sinh(x)}, {"cosh(x)", std::cosh(x)},
      {"tanh(x)", std::tanh(x)}, {"erf(x)", std::erf(x)}, {"erfc(x)", std::erfc(x)},
      {"floor(-x)", -1}, {"ceil(x)", 1}, {"trunc(x * 2)", 1}, {"round(x * 6)", 5}, {"rint(x * 6)", 4},
      {"pow(x, 2)", x * x}, {"atan2(x, 2)", std::atan2(x, 2)}, {"hypot(x, 1)", 1.25},
      {"fmod(2, x)", 0.5}, {"copysign(x, -1)", -x}, {"fma(x, 2, 1)", 2.5},
      {"isnan(FERRY_NAN)", 1}, {"isinf(FERRY_INFINITY)", 1}, {"isfinite(x)", 1},
      {"min(x, 0.5f * x)", x / 2}, {"max(-3, 2)", 2}, {"abs(-x)", x}, {"abs(-3) - 4", -1},
      {"clamp(x * 2, (T)0, (T)1)", 1}, {"min(ferry_thread_index(0) + 5, 3u)", 3},
      // clang-format on
  };
  std::string body;
  for (const auto& [call, value] : calls) body += "*out++ = ferry_" + call + ";\n";
  const auto check = [&]<class Real>(const std::string& type, Real tolerance) {
    auto out = device.allocate<Real>(calls.size());
    compile("FERRY_KERNEL void k(FERRY_GLOBAL T* out, T x) {\n" + body + "}",
            {.defines = {"T=" + type}})
        .launch(ferry::Grid::of(1, 1), out, x);
    const std::vector<Real> got = out.download();
    for (std::size_t i = 0; i < calls.size(); ++i)
      EXPECT_NEAR(got[i], calls[i].second, tolerance) << type << ' ' << calls[i].first;
  };
  check("float", 2e-6F);
  if (info.has_double) check("double", 1e-14);
}

TEST_P(Portable, HasVectorsThatTheHostSharesToo) {
  const ferry::Kernel kernel = compile(R"(
    FERRY_KERNEL void k(FERRY_GLOBAL ferry_float4* out, FERRY_GLOBAL const ferry_uchar4* in, ferry_int2 pair) {
      const ferry_uchar4 pixel = in[0] + in[0];
      ferry_float4 value = ferry_make_float4(pixel.x, pixel.y, pixel.z, pixel.w);
      value *= 0.5f;
      out[0] = 12.f / value - -value * value;
      out[1] = ferry_make_float4((pair * 2).x, (pair - pair / pair).y, sizeof(ferry_uint4), 0);
    })");
  auto out = device.allocate<float>(8);
  kernel.launch(ferry::Grid::of(1, 1), out, device.upload(test::Bytes{1, 2, 3, 4}),
                ferry_make_int2(2, 3) + 1);
  EXPECT_THAT(out.download(),
              testing::Pointwise(testing::FloatEq(), {13, 10, 13, 19, 6, 3, 16, 0}));
  EXPECT_REFUSED(kernel.launch(ferry::Grid::of(1, 1), out.view().as<int>(), nullptr, ferry_int2{}),
                 "argument 1");
}

TEST_P(Portable, SumsOverABlockOfAnyShape) {
  const ferry::Kernel kernel = compile(R"(
    FERRY_KERNEL void k(FERRY_GLOBAL float* out, FERRY_SHARED_ARRAY(float) room) {
      const ferry_u32 own = ferry_thread_index(1) * ferry_block_size(0) + ferry_thread_index(0);
      const float total = ferry_block_sum((float)own, room);
      out[own] = ferry_block_sum(total, room);
    })");
  for (const ferry::Dim3 block : {ferry::Dim3{1}, ferry::Dim3{64}, ferry::Dim3{7, 9}}) {
    const std::size_t threads = block.x * block.y;
    auto out = device.allocate<float>(threads);
    kernel.launch(ferry::Grid::of(1, block), out, ferry::shared<float>(threads));
    EXPECT_THAT(out.download(), testing::Each(threads * threads * (threads - 1) / 2));
  }
}

TEST_P(Portable, RefusesOnEveryDeviceWhatOneLacks) {
  for (const char* const body :
       {"ferry_atomic_add((FERRY_GLOBAL ferry_u64*)out, (ferry_u64)1);",
        "out[0] = ferry_min(1, 2.f);", "out[0] = (ferry_make_int2(3, 4) * 0.5f).x;"})
    EXPECT_FAILS(
        compile(std::string("FERRY_KERNEL void k(FERRY_GLOBAL float* out) {") + body + "}"),
        compile, "error");
}

}  // namespace
