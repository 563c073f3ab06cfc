#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace ferry {

/// A small picture of where a row-major array is in some `state`, after a line that explains it.
/// count(first, last) says how many of those elements are. Even one shows.
std::vector<std::string> draw_map(
    std::size_t rows, std::size_t columns, std::string_view state,
    const std::function<std::size_t(std::size_t, std::size_t)>& count);

}  // namespace ferry
