#include <array>
#include <cstring>

#include "support/devices.hpp"

namespace {

using ferry::Buffer;
using ferry::View;
using test::Bytes;
using test::same;

ON_EVERY_DEVICE(Memory, test::OnDevice);

template <class Range>
concept Fillable = requires(Range range) { range.fill(0); };

static_assert(!std::is_copy_constructible_v<Buffer<int>> &&
              std::is_nothrow_move_constructible_v<Buffer<int>>);
static_assert(!std::is_copy_constructible_v<ferry::Pinned<int>>);
static_assert(std::is_convertible_v<View<int>, View<const int>> &&
              !std::is_convertible_v<View<const int>, View<int>>);
static_assert(!std::is_convertible_v<const Buffer<int>&, View<int>>);
static_assert(Fillable<Buffer<int>&> && !Fillable<const Buffer<int>&>);
static_assert(ferry::DeviceOutput<const View<int>&> && !ferry::DeviceOutput<const Buffer<int>&>);

TEST_P(Memory, RoundTripsEverySize) {
  for (const std::size_t size :
       {0U, 1U, 3U, 63U, 4097U, 524'289U, 1'048'576U, 1'048'577U, 5'000'011U}) {
    const Bytes sent = random.bytes(size);
    const Buffer<std::uint8_t> buffer = device.upload(sent);
    EXPECT_EQ(buffer.size(), size);
    EXPECT_TRUE(same(buffer.download(), sent));
  }
}

TEST_P(Memory, TakesAnyContiguousRange) {
  const short plain[] = {1, 2, 3};  // NOLINT(modernize-avoid-c-arrays): the point of the test.
  Buffer<short> buffer = device.upload(plain);
  buffer.view(1, 2).upload(std::span(plain).first(2));
  std::array<short, 3> got{};
  buffer.download(got);
  EXPECT_THAT(got, testing::ElementsAre(1, 1, 2));
  EXPECT_EQ(buffer.size_bytes(), 6U);
  EXPECT_EQ(buffer.device(), device);
}

TEST_P(Memory, PinsWithTheAlignmentOfAnyElement) {
  for (int size = 1; size < 20; ++size) {
    const auto pinned = device.allocate_pinned<char>(size * 37);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(pinned.data()) % ferry::max_element_alignment, 0U);
  }
}

TEST_P(Memory, IsDoneWithHostMemoryOnReturn) {
  const Bytes original = random.bytes(8 << 20);
  auto pinned = device.allocate_pinned<std::uint8_t>(original.size());
  std::ranges::copy(original, pinned.begin());
  const auto buffer = device.upload(pinned);
  std::ranges::fill(pinned, 0);
  EXPECT_TRUE(same(buffer.download(), original));
}

TEST_P(Memory, ViewsBehaveAsAHostArrayDoes) {
  constexpr std::size_t size = 3000;
  std::vector<std::uint16_t> model = random.numbers<std::uint16_t>(size);
  Buffer<std::uint16_t> buffer = device.upload(model);
  for (int step = 0; step < 200; ++step) {
    const std::size_t offset = random.between(0, size);
    const std::size_t count = random.between(0, size - offset);
    const View<std::uint16_t> view =
        buffer.view(offset / 2, size - offset / 2).view(offset - offset / 2, count);
    const std::span part = std::span(model).subspan(offset, count);
    const auto fresh = random.numbers<std::uint16_t>(count + 1);
    if (step % 3 == 0) {
      view.upload(std::span(fresh).first(count));
      std::copy_n(fresh.begin(), count, part.begin());
    } else if (step % 3 == 1) {
      view.fill(fresh[0]);
      std::ranges::fill(part, fresh[0]);
    } else {
      ferry::copy(view, device.upload(fresh).view(1, count));
      std::copy_n(fresh.begin() + 1, count, part.begin());
    }
    ASSERT_TRUE(same(view.download(), part)) << "step " << step;
    ASSERT_TRUE(same(buffer.download(), model)) << "step " << step;
  }
}

template <std::size_t Size>
void check_fill(const ferry::Device& device, test::Random& random) {
  using Element = std::array<std::uint8_t, Size>;
  for (std::size_t round = 0; round < 12; ++round) {
    // Patterns that repeat take another path than those that do not.
    const Bytes period = random.bytes(std::size_t{1} << round % 6);
    Element value;
    for (std::size_t i = 0; i < Size; ++i) value[i] = period[i % period.size()];
    const std::size_t count = random.between(1, 5000);
    test::Guarded guarded(device, random, round < 6 ? 16 : random.between(1, 7), count * Size);
    guarded.as<Element>().fill(value);
    EXPECT_TRUE(guarded.holds(std::vector<Element>(count, value)))
        << Size << " bytes, round " << round;
  }
}

TEST_P(Memory, FillsWithElementsOfAnySize) {
  check_fill<1>(device, random);
  check_fill<2>(device, random);
  check_fill<3>(device, random);
  check_fill<4>(device, random);
  check_fill<8>(device, random);
  check_fill<12>(device, random);
  check_fill<32>(device, random);
}

TEST_P(Memory, CopiesWithinABufferUnlessThePartsOverlap) {
  Buffer<int> buffer = device.upload(std::array{1, 2, 3, 4});
  EXPECT_REFUSED(ferry::copy(buffer.view(1, 2), buffer.view(0, 2)), "overlap");
  ferry::copy(buffer.view(2, 2), buffer.view(0, 2));
  EXPECT_THAT(buffer.download(), testing::ElementsAre(1, 2, 1, 2));
}

TEST_P(Memory, EmptyBuffersWork) {
  Buffer<float> none = device.allocate<float>(0);
  const ferry::Queue queue = device.create_queue();
  ferry::Pinned<float> pinned = device.allocate_pinned<float>(0);
  none.fill(1);
  none.upload_async(queue, pinned);
  none.download_async(queue, pinned);
  ferry::copy(none, device.allocate<float>(5).view(5, 0));
  ferry::add(none, none, none);
  ferry::transpose(none, none, 0, 7);
  EXPECT_TRUE(none.empty() && pinned.empty() && none.download().empty());
}

TEST_P(Memory, RefusesSizesThatDiffer) {
  Buffer<int> buffer = device.upload(std::array{1, 2, 3});
  std::vector<int> two(2, 7);
  EXPECT_REFUSED(buffer.upload(two), "sizes differ", "2 elements", "3");
  EXPECT_REFUSED(buffer.download(two), "sizes differ");
  EXPECT_REFUSED(ferry::copy(buffer, device.upload(two)), "sizes differ");
  EXPECT_THAT(buffer.download(), testing::ElementsAre(1, 2, 3));
  EXPECT_THAT(two, testing::ElementsAre(7, 7));
}

TEST_P(Memory, RefusesAViewPastTheEnd) {
  const Buffer<int> buffer = device.allocate<int>(10);
  EXPECT_REFUSED(buffer.view(8, 3), "3 elements from element 8", "past the end", "10");
  EXPECT_REFUSED(buffer.view(11, 0), "past the end");
  EXPECT_REFUSED(buffer.view(2, SIZE_MAX), "past the end");
  EXPECT_REFUSED(buffer.view(2, 4).view(1, 4), "past the end");
  EXPECT_REFUSED(buffer.view(-1, 2), "negative: -1");
}

TEST_P(Memory, RefusesAReinterpretationThatDoesNotFit) {
  const Buffer<int> buffer = device.allocate<int>(10);
  EXPECT_EQ(buffer.view(2, 4).as<double>().size(), 2U);
  EXPECT_REFUSED(buffer.view(0, 3).as<double>(), "12 bytes", "float64");
  EXPECT_REFUSED(buffer.view(1, 2).as<double>(), "misaligned", "byte 4");
}

TEST_P(Memory, RefusesMoreThanThereIs) {
  EXPECT_REFUSED(device.allocate<double>(SIZE_MAX / 4), "overflows");
  EXPECT_REFUSED(device.allocate_pinned<double>(SIZE_MAX / 4), "overflows");
  EXPECT_FAILS(device.allocate<char>(1ULL << 50), out_of_memory, "1 PiB", "largest allocation");
  EXPECT_FAILS(device.allocate_pinned<char>(1ULL << 50), out_of_memory, "1 PiB");
}

TEST_P(Memory, RecoversFromRunningOut) {
  if (info.unified_memory) GTEST_SKIP() << "this would exhaust the host";
  std::vector<Buffer<char>> held;
  const auto take_it_all = [&] {
    for (int part = 0; part < 9; ++part)
      held.push_back(device.allocate<char>(info.memory_bytes / 8));
  };
  EXPECT_FAILS(take_it_all(), out_of_memory, "allocating", "GiB");
}

TEST_P(Memory, FillsFarIntoALargeBuffer) {
  constexpr std::size_t gib = 1 << 30;
  if (info.max_allocation_bytes < 5 * gib) GTEST_SKIP() << "this needs an allocation of 5 GiB";
  auto buffer = device.allocate<std::uint8_t>(4 * gib + 64);  // Few of its pages are touched.
  for (const std::size_t edge : {gib, 2 * gib, 4 * gib}) {
    buffer.view(edge - 3, 7).upload(Bytes(7));
    buffer.view(edge - 2, 3).fill(5);
    buffer.view(edge + 2, 1).fill(6);
    EXPECT_THAT(buffer.view(edge - 3, 7).download(), testing::ElementsAre(0, 5, 5, 5, 0, 6, 0));
  }
}

TEST_P(Memory, WorksPastFourBillionElements) {
  if (info.backend == "sim") GTEST_SKIP() << "checking so many accesses is too slow";
  need_kernels();
  if (info.unified_memory || info.max_allocation_bytes < (8ULL << 30) ||
      info.memory_bytes < (32ULL << 30)) {
    GTEST_SKIP() << "this needs a device with 32 GiB of its own";
  }
  constexpr std::size_t rows = 65'537;
  constexpr std::size_t cols = 65'539;
  constexpr std::size_t size = rows * cols;
  static_assert(size - cols > UINT32_MAX);
  auto matrix = device.allocate<std::uint8_t>(size);
  auto result = device.allocate<std::uint8_t>(size);
  const Bytes last_row = random.bytes(cols);
  matrix.fill(1);
  result.fill(0);
  matrix.view(size - cols, cols).upload(last_row);

  ferry::transpose(result, matrix, rows, cols);
  ferry::add(result, result, result);
  ferry::copy(matrix, result);
  Bytes want(size, 2);
  for (std::size_t col = 0; col < cols; ++col) {
    want[col * rows + rows - 1] = static_cast<std::uint8_t>(2 * last_row[col]);
  }
  EXPECT_TRUE(same(matrix.download(), want));
}

}  // namespace
