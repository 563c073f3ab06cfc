#include "core/bitmap.hpp"

#include "support/data.hpp"

namespace {

TEST(Bitmap, FoldsRowsOntoEachOther) {
  test::Random random(8);
  for (int trial = 0; trial < 100; ++trial) {
    const std::size_t period = random.between(1, trial % 2 == 0 ? 5 : 200);
    ferry::Bitmap bitmap(period * random.between(1, 3000));
    const std::size_t first = random.between(0, bitmap.size() / period / 4) * period;
    std::vector<bool> columns(period);
    std::size_t last_set = bitmap.size();
    for (std::size_t at = random.between(0, 99); at < bitmap.size();
         at += random.between(1, bitmap.size())) {
      bitmap.set(at, at + 1);
      if (at < first) continue;
      columns[at % period] = true;
      last_set = at;
    }
    const ferry::Bitmap folded = bitmap.fold(true, first, bitmap.size(), period);
    for (std::size_t column = 0; column < period; ++column)
      ASSERT_EQ(folded[column], columns[column]);
    ASSERT_EQ(bitmap.find_last(first, bitmap.size()), last_set);
  }
}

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
