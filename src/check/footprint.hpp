#pragma once

#include "check/wording.hpp"

namespace ferry::check {

/// Describes, for a message, where the marked elements of an array lie. If they repeat at a fixed
/// distance, that distance is taken to be the length of a row.
class Footprint {
 public:
  /// At least one bit must be set in `marked`. Its bit 0 stands for element `origin` of the array.
  explicit Footprint(const Bitmap& marked, std::size_t origin = 0);

  std::size_t count() const { return count_; }
  bool is_one_run() const { return last_ - first_ + 1 == count_; }
  bool is_prefix() const { return first_ == 0 && is_one_run(); }
  bool has_rows() const { return row_ != 0; }

  /// Returns a phrase such as "between indices 16 and 99: in rows of 10, ...".
  std::string range() const;
  /// Adds the figures and a map to the finding. `state` is the word for the marked elements, such
  /// as "written".
  void add_to(Finding& finding, std::string_view state) const;

 private:
  void find_rows();

  const Bitmap& marked_;
  std::size_t origin_;
  std::size_t count_;
  std::size_t first_;
  std::size_t last_ = 0;
  std::size_t row_ = 0;
  std::size_t first_column_ = 0;
  std::size_t last_column_ = 0;
};

}  // namespace ferry::check
