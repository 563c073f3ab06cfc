#pragma once

#include "tools/data.hpp"

namespace ferry::tools {

// As in tools.cu.
struct Row {
  int* values;
  std::uint32_t count;
};

struct Sheet {
  Row* rows;
  std::uint32_t count;
  const int* shift;
};

/// A Sheet and its memory: rows of 1 to 64 random numbers, each an allocation of its own.
class RandomSheet : detail::MoveOnly {
 public:
  RandomSheet(std::size_t rows, Random& random);

  Sheet& sheet() { return sheet_; }
  std::size_t bytes() const { return first_values_.size() * sizeof(int); }

  /// Against what that many runs of the kernel shift_rows leave.
  Report verify(int runs) const;

 private:
  std::vector<int> all_values() const;

  std::vector<std::vector<int>> values_;
  std::vector<Row> rows_;
  std::unique_ptr<int> shift_;
  Sheet sheet_;
  std::vector<int> first_values_;
};

}  // namespace ferry::tools

template <>
inline constexpr auto ferry::pointers<ferry::tools::Row> =
    describe(many(&tools::Row::values, &tools::Row::count));
template <>
inline constexpr auto ferry::pointers<ferry::tools::Sheet> =
    describe(many(&tools::Sheet::rows, &tools::Sheet::count), one(&tools::Sheet::shift));
