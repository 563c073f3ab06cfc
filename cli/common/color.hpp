#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace ferry::cli {

/// Gives Ferry's verdicts their colours, if the stream is a terminal that wants them.
std::string colored_for(std::FILE* stream, std::string_view text);

}  // namespace ferry::cli
