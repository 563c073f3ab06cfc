#pragma once

#include <nlohmann/json_fwd.hpp>

#include "sim/checker/finding.hpp"

namespace ferry::check {

nlohmann::ordered_json to_json(const Report& report);
/// Refuses any other text.
Report parse_report(std::string_view text);

}  // namespace ferry::check
