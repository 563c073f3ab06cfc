#include "core/map.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace ferry {

std::vector<std::string> draw_map(
    std::size_t rows, std::size_t columns, std::string_view state,
    const std::function<std::size_t(std::size_t, std::size_t)>& count) {
  const std::size_t height = std::min<std::size_t>(rows, 4);
  const std::size_t width = std::min<std::size_t>(columns, rows == 1 ? 64 : 32);
  const std::string shape = rows == 1 ? format_count(columns) + " in a row"
                                      : format_count(rows) + " x " + format_count(columns);
  std::vector<std::string> lines{fmt::format("{}: # all {}, + some, . none", shape, state)};
  for (std::size_t y = 0; y < height; ++y) {
    std::string& line = lines.emplace_back();
    for (std::size_t x = 0; x < width; ++x) {
      const std::size_t left = x * columns / width;
      const std::size_t right = (x + 1) * columns / width;
      std::size_t marked = 0;
      std::size_t all = 0;
      for (std::size_t row = y * rows / height; row < (y + 1) * rows / height; ++row) {
        marked += count(row * columns + left, row * columns + right);
        all += right - left;
      }
      line += marked == 0 ? '.' : marked == all ? '#' : '+';
    }
  }
  return lines;
}

}  // namespace ferry
