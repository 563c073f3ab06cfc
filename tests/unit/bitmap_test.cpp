#include "core/bitmap.hpp"

#include "support/data.hpp"

namespace {

TEST(Bitmap, AgreesWithAVectorOfBools) {
  test::Random random(7);
  for (int trial = 0; trial < 200; ++trial) {
    const std::size_t size = random.between(1, 300);
    ferry::Bitmap bitmap(size);
    std::vector<char> plain(size);
    for (int step = 0; step < 40; ++step) {
      const std::size_t first = random.between(0, size);
      const std::size_t last = random.between(first, size);
      const std::span range = std::span(plain).subspan(first, last - first);
      const bool value = random.between(0, 1) == 1;
      ASSERT_EQ(bitmap.count(first, last), std::ranges::count(range, 1));
      ASSERT_EQ(bitmap.all(first, last), std::ranges::count(range, 0) == 0);
      ASSERT_EQ(bitmap.find(value, first, last) - first,
                std::ranges::find(range, static_cast<char>(value)) - range.begin());
      value ? bitmap.set(first, last) : bitmap.assign(first, last, false);
      std::ranges::fill(range, static_cast<char>(value));
    }
  }
}

}  // namespace
