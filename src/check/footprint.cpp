#include "check/footprint.hpp"

#include <utility>

#include "core/map.hpp"

namespace ferry::check {

Footprint::Footprint(const Bitmap& marked, std::size_t origin)
    : marked_(marked),
      origin_(origin),
      count_(marked.count()),
      first_(marked.find(true, 0, marked.size())) {
  marked.for_each_run(true, 0, marked.size(),
                      [&](std::size_t, std::size_t end) { last_ = end - 1; });
  find_rows();
}

void Footprint::find_rows() {
  // The row length is the distance between the starts of runs, if nearly all runs agree on it.
  // Boyer-Moore majority voting finds that distance.
  std::size_t row = 0;
  std::size_t lead = 0;
  std::size_t runs = 0;
  std::size_t previous = first_;
  marked_.for_each_run(true, 0, marked_.size(), [&](std::size_t start, std::size_t) {
    const std::size_t distance = start - std::exchange(previous, start);
    if (distance == 0) return;
    if (lead == 0) row = distance;
    distance == row ? ++lead : --lead;
    ++runs;
  });
  if (runs == 0 || 4 * lead < 3 * runs || marked_.size() % row != 0) return;
  std::size_t left = row;
  std::size_t right = 0;
  marked_.for_each_run(true, 0, marked_.size(), [&](std::size_t start, std::size_t end) {
    left = std::min(left, start % row);
    right = std::max(right, start % row + (end - start));
  });
  if (right > row) return;
  row_ = row;
  first_column_ = left;
  last_column_ = right - 1;
}

std::string Footprint::range() const {
  const std::string first = format_count(origin_ + first_);
  const std::string last = format_count(origin_ + last_);
  if (count_ == 1) return "at index " + first;
  if (is_one_run()) return fmt::format("at indices {} to {}", first, last);
  std::string between = fmt::format("between indices {} and {}", first, last);
  if (!has_rows()) return between;
  if (first_column_ == last_column_)
    return fmt::format("{}, {} apart", between, format_count(row_));
  return fmt::format("{}: in rows of {}, that is rows {} to {} and columns {} to {}", between,
                     format_count(row_), format_count(first_ / row_), format_count(last_ / row_),
                     format_count(first_column_), format_count(last_column_));
}

void Footprint::add_to(Finding& finding, std::string_view state) const {
  finding.figures.insert(finding.figures.end(), {{std::string(state), count_},
                                                 {"elements", marked_.size()},
                                                 {"first", origin_ + first_},
                                                 {"last", origin_ + last_}});
  if (marked_.size() == 1) return;
  constexpr std::size_t shortest_drawn_row = 8;
  const std::size_t columns = row_ >= shortest_drawn_row ? row_ : marked_.size();
  finding.map = draw_map(marked_, columns, state);
}

}  // namespace ferry::check
