#include "cli/workloads/jagged_array.hpp"

namespace ferry::cli {

RandomJaggedArray::RandomJaggedArray(std::size_t rows, Random& random)
    : values_(rows), shift_(std::make_unique<int>(1 + random() % 1000)) {
  for (std::vector<int>& row : values_) {
    row.resize(1 + random() % 64);
    for (int& value : row) value = static_cast<int>(random() % 1'000'000'000);
    rows_.push_back({row.data(), static_cast<std::uint32_t>(row.size())});
  }
  array_ = {rows_.data(), static_cast<std::uint32_t>(rows), shift_.get()};
  first_values_ = all_values();
}

std::vector<int> RandomJaggedArray::all_values() const {
  std::vector<int> all;
  for (const Row& row : std::span(array_.rows, array_.count))
    all.insert(all.end(), row.values, row.values + row.count);
  return all;
}

Report RandomJaggedArray::verify(int runs) const {
  std::vector<int> want = first_values_;
  for (int& value : want) value += runs * *shift_;
  return compare(all_values(), want);
}

}  // namespace ferry::cli
