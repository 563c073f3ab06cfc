#pragma once

#include <nlohmann/json_fwd.hpp>

#include "report/finding.hpp"

namespace ferry::check {

nlohmann::ordered_json to_json(const Report& report);
/// Throws for any other JSON.
Report parse_report(const nlohmann::ordered_json& json);

}  // namespace ferry::check
