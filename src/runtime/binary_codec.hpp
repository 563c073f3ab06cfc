#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "backends/program.hpp"

namespace ferry::detail {

/// Part of every cache key. Change it with the encoding, or with what a backend puts in a Binary.
constexpr std::string_view binary_format = "ferry " FERRY_VERSION ", binary 4";

std::string encode(const backend::Binary& binary);
std::optional<backend::Binary> decode_binary(std::string_view bytes);

}  // namespace ferry::detail
