#pragma once

#include "check/rule.hpp"

namespace ferry::check {

std::unique_ptr<Rule> make_races_rule(Context& context);

}  // namespace ferry::check
