#pragma once

#include <cstdio>
#include <string>

namespace ferry::cli {

/// `text` with its verdicts in colour, if `stream` is a terminal and NO_COLOR is not set.
std::string colored_for(std::FILE* stream, std::string text);

}  // namespace ferry::cli
