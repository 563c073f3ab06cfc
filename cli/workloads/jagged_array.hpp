#pragma once

#include "cli/workloads/data.hpp"

namespace ferry::cli {

// These structs must match those in workloads.cu.
struct Row {
  int* values;
  std::uint32_t count;
};

struct JaggedArray {
  Row* rows;
  std::uint32_t count;
  const int* shift;
};

/// A JaggedArray and its memory: rows of 1 to 64 random numbers, each an allocation of its own.
class RandomJaggedArray : detail::MoveOnly {
 public:
  RandomJaggedArray(std::size_t rows, Random& random);

  JaggedArray& array() { return array_; }
  std::size_t bytes() const { return first_values_.size() * sizeof(int); }

  /// Compares the rows with what `runs` runs of the kernel shift_rows should leave.
  Report verify(int runs) const;

 private:
  std::vector<int> all_values() const;

  std::vector<std::vector<int>> values_;
  std::vector<Row> rows_;
  std::unique_ptr<int> shift_;
  JaggedArray array_;
  std::vector<int> first_values_;
};

}  // namespace ferry::cli

template <>
inline constexpr auto ferry::pointers<ferry::cli::Row> =
    describe(many(&cli::Row::values, &cli::Row::count));
template <>
inline constexpr auto ferry::pointers<ferry::cli::JaggedArray> = describe(
    many(&cli::JaggedArray::rows, &cli::JaggedArray::count), one(&cli::JaggedArray::shift));
