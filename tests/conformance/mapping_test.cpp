#include <numeric>

#include "support/devices.hpp"

namespace {

using testing::ElementsAre;

ON_EVERY_DEVICE(Mapping, test::OnDevice);

TEST_P(Mapping, ReadsAndWritesAPartOfABuffer) {
  ferry::Buffer<int> buffer = device.upload(std::array{1, 2, 3, 4});
  buffer.view(2, 1).fill(7);
  {
    ferry::Mapped<int> mapped = buffer.view(1, 2).map();
    EXPECT_THAT(mapped, ElementsAre(2, 7));
    EXPECT_EQ(mapped.copied(), !info.unified_memory);
    mapped[0] = 9;
  }
  ferry::Mapped<int> last = buffer.view(3, 1).map_for_overwrite(device.create_queue());
  last[0] = 5;
  last.unmap();
  EXPECT_TRUE(last.empty());
  EXPECT_THAT(buffer.download(), ElementsAre(1, 9, 7, 5));
  EXPECT_TRUE(device.allocate<int>(0).map().empty());
  EXPECT_THAT(device.upload(std::array{6}).map(), ElementsAre(6));
}

TEST_P(Mapping, KeepsTheDeviceOffTheBuffer) {
  ferry::Buffer<int> buffer = device.upload(std::array{1, 2});
  ferry::Buffer<int> other = device.allocate<int>(2);
  {
    const ferry::Mapped<const int> first = std::as_const(buffer).map();
    EXPECT_THAT(std::as_const(buffer).map(), ElementsAre(1, 2));
    EXPECT_REFUSED(buffer.map(), "mapped already");
    EXPECT_REFUSED(buffer.fill(0), "is mapped", "unmap");
    EXPECT_REFUSED(buffer.upload(std::array{0, 0}), "is mapped");
    EXPECT_REFUSED(buffer.download(), "is mapped");
    EXPECT_REFUSED(ferry::copy(other, buffer), "is mapped");
    EXPECT_REFUSED(ferry::add(buffer, other, other), "is mapped");
    EXPECT_REFUSED(ferry::transpose(buffer, other, 1, 2), "is mapped");
  }
  const ferry::Mapped<int> writer = buffer.map();
  EXPECT_REFUSED(std::as_const(buffer).map(), "mapped already");
}

template <class Range>
concept Wrappable = requires(ferry::Device device) { device.wrap(std::declval<Range>()); };
static_assert(Wrappable<std::vector<int>&> && Wrappable<std::span<int>> &&
              !Wrappable<std::vector<int>>);

TEST_P(Mapping, WrapsHostMemoryAtAnyAddress) {
  for (const std::size_t skipped : {0U, 1U, 4U}) {
    alignas(64) std::array<int, 100> frame{};
    std::iota(frame.begin(), frame.end(), 0);
    const std::span part = std::span(frame).subspan(skipped, 3);
    const ferry::Wrapped<int> wrapped = device.wrap(part);
    part[0] = 50;
    wrapped.push();
    ferry::Buffer<int> seen = device.allocate<int>(3);
    ferry::copy(seen, wrapped);
    wrapped.view(1, 1).fill(-1);
    wrapped.pull();
    EXPECT_THAT(seen.download(), ElementsAre(50, skipped + 1, skipped + 2));
    EXPECT_THAT(std::span(frame).subspan(skipped, 4),
                ElementsAre(50, -1, skipped + 2, skipped + 3));
    if (!info.unified_memory || info.backend == "cpu") {
      EXPECT_EQ(wrapped.copied(), !info.unified_memory);
    }
  }
}

TEST_P(Mapping, WrappedMemoryTakesEveryKindOfCopy) {
  alignas(64) std::array<int, 6> frame{};
  const ferry::Wrapped<int> wrapped = device.wrap(frame);
  ferry::Buffer<int> buffer = device.upload(std::array{1, 2, 3, 4, 5, 6});
  ferry::copy(wrapped, buffer);
  wrapped.upload(std::array{7, 8}, ferry::Rect{1, 2, 3});
  ferry::copy(wrapped, wrapped.view(2, 4), ferry::Rect{1, 2, 4, 3});
  wrapped.view(5, 1).map()[0] += 10;
  std::array<int, 3> column{};
  wrapped.download(column, ferry::Rect{1, 3, 1, 2});
  EXPECT_THAT(column, ElementsAre(3, 3, 6));
  wrapped.pull();
  EXPECT_THAT(frame, ElementsAre(3, 2, 3, 8, 6, 16));
}

TEST_P(Mapping, TakesWrappedMemoryBackAtTheEnd) {
  const std::vector<int> frame{1, 2};
  ferry::View<const int> left = device.wrap(frame).view();
  EXPECT_REFUSED(left.download(), "outlived the Wrapped");
  EXPECT_REFUSED(left.map(), "outlived the Wrapped");
  EXPECT_TRUE(device.wrap(std::span<int>()).empty());
}

ON_EVERY_DEVICE(InPlace, test::WithKernels);

TEST_P(InPlace, MeansThatAKernelSeesTheHostsAddress) {
  const ferry::Kernel kernel = compile(
      "FERRY_KERNEL void k(FERRY_GLOBAL ferry_u64* out, FERRY_GLOBAL const int* at) { *out = "
      "(ferry_u64)at; }");
  if (!test::runs_on_a_cpu(info) || !info.unified_memory)
    GTEST_SKIP() << "this device has addresses of its own";
  const auto address_of = [&](const auto& range) {
    return result_of<std::uintptr_t>(kernel, range);
  };
  ferry::Buffer<int> buffer = device.allocate<int>(100);
  const std::uintptr_t on_device = address_of(buffer);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.map().data()), on_device);

  alignas(64) std::array<int, 100> frame{};
  const auto wrapped = device.wrap(frame);
  ASSERT_EQ(wrapped.copied(), info.name.find("T860") != std::string::npos);
  if (wrapped.copied()) return;
  EXPECT_EQ(address_of(wrapped), reinterpret_cast<std::uintptr_t>(frame.data()));
  const auto shifted = device.wrap(std::span(frame).subspan(16));
  EXPECT_REFUSED(ferry::copy(shifted, wrapped.view(0, 84)), "overlap");
  EXPECT_REFUSED(ferry::add(shifted, shifted, wrapped.view(0, 84)), "overlap");
}

}  // namespace
