#include "core/map.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace ferry {

std::vector<std::string> draw_map(const Bitmap& marked, std::size_t columns,
                                  std::string_view state) {
  const std::size_t rows = marked.size() / columns;
  const std::size_t height = std::min<std::size_t>(rows, 4);
  const std::size_t width = std::min<std::size_t>(columns, rows == 1 ? 64 : 32);
  const std::string shape = rows == 1 ? format_count(columns) + " in a row"
                                      : format_count(rows) + " x " + format_count(columns);
  std::vector<std::string> lines{fmt::format("{}: # all {}, + some, . none", shape, state)};
  for (std::size_t y = 0; y < height; ++y) {
    const std::size_t first = y * rows / height * columns;
    const std::size_t last = (y + 1) * rows / height * columns;
    const Bitmap has_marked = marked.fold(true, first, last, columns);
    const Bitmap has_unmarked = marked.fold(false, first, last, columns);
    std::string& line = lines.emplace_back();
    for (std::size_t x = 0; x < width; ++x) {
      const std::size_t right = (x + 1) * columns / width;
      const auto any = [&](const Bitmap& bits) {
        return bits.find(true, x * columns / width, right) != right;
      };
      line += !any(has_marked) ? '.' : any(has_unmarked) ? '+' : '#';
    }
  }
  return lines;
}

}  // namespace ferry
