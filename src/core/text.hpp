#pragma once

#include <cstddef>
#include <ferry/grid.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ferry {

constexpr std::size_t npos = std::string_view::npos;

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// "4.25 µs", "1.50 s"
std::string format_seconds(double seconds);
/// "1.5 GiB"
std::string format_bytes(std::size_t bytes);
/// "256", "32 x 8", "8 x 8 x 4"
std::string format_dim(const Dim3& dim);
/// "4,194,304"
std::string format_count(std::size_t count);
/// "1 argument", "2 arguments"
std::string counted(std::size_t count, std::string_view noun);

std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");
/// Leaves out empty parts.
std::vector<std::string> split(std::string_view text, char separator);
/// Drops white space and NULs, which C interfaces leave behind, from both ends.
std::string trim(std::string_view text);
/// Breaks `text` into lines of up to 100 columns, each ending in a newline. All but the first start
/// with `indent`.
std::string wrap(std::string_view text, std::string_view indent);
bool contains(std::string_view text, std::string_view part);

/// The variable's value; empty if it is not set.
std::string environment(const char* name);
/// Reads an environment variable as a whole number from `least` to `most`, and refuses any other
/// value. Returns nothing if the variable is not set.
std::optional<std::size_t> environment_number(const char* name, std::size_t least,
                                              std::size_t most);

}  // namespace ferry
