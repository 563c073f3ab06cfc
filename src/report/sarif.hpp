#pragma once

#include <string>

#include "report/finding.hpp"

namespace ferry::check {

/// Formats the report as SARIF 2.1.0, from which GitHub and others show findings beside a pull
/// request's lines. A file under the working directory gets a relative path.
std::string to_sarif(const Report& report);

}  // namespace ferry::check
