#pragma once

#include <ferry/error.hpp>
#include <nlohmann/json_fwd.hpp>

#include "report/finding.hpp"

namespace ferry::check {

nlohmann::ordered_json to_json(const Report& report);
/// Reads what to_json() wrote, and throws for any other JSON.
Report parse_report(const nlohmann::ordered_json& json);

/// Returns the JSON from which the Python package makes its exceptions and warnings: each finding
/// with its text, and any other failure.
std::string to_news(const Report& report, const std::optional<Error>& failure);

}  // namespace ferry::check
