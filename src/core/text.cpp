#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <utility>

#include "core/fail.hpp"

namespace ferry {

std::string format_seconds(double seconds) {
  if (seconds >= 1) return fmt::format("{:.2f} s", seconds);
  return seconds >= 1e-3 ? fmt::format("{:.2f} ms", seconds * 1e3)
                         : fmt::format("{:.2f} µs", seconds * 1e6);
}

std::string format_bytes(std::size_t bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double value = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; value >= 1024; ++unit) value /= 1024;
  return fmt::format("{:.4g} {}", value, units[unit]);
}

std::string format_dim(const Dim3& dim) {
  if (dim.z != 1) return fmt::format("{} x {} x {}", dim.x, dim.y, dim.z);
  if (dim.y != 1) return fmt::format("{} x {}", dim.x, dim.y);
  return std::to_string(dim.x);
}

std::string format_count(std::size_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    if (end > start) parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string trim(std::string_view text) {
  using std::string_view_literals::operator""sv;
  constexpr std::string_view blank = " \t\r\n\0"sv;
  const std::size_t first = text.find_first_not_of(blank);
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(blank) - first + 1));
}

std::string wrap(std::string_view text, std::string_view indent) {
  constexpr std::size_t columns = 100;
  std::string lines;
  std::string line(text.substr(0, text.find_first_not_of(' ')));
  bool has_word = false;
  for (const std::string& word : split(text, ' ')) {
    if (has_word && line.size() + 1 + word.size() > columns) {
      lines += std::exchange(line, indent) + "\n";
      has_word = false;
    }
    line += (std::exchange(has_word, true) ? " " : "") + word;
  }
  return lines + line + "\n";
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string environment(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

std::optional<std::size_t> environment_number(const char* name, std::size_t least,
                                              std::size_t most) {
  const std::string text = environment(name);
  if (text.empty()) return {};
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < least || number > most) {
    refuse(fmt::format("{} is \"{}\", not a number from {} to {}", name, text, least, most));
  }
  return number;
}

}  // namespace ferry
