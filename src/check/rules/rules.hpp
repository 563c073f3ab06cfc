#pragma once

#include "check/rule.hpp"

namespace ferry::check {

/// One of each rule that the options ask for.
Rules make_rules(Context& context);

// Each maker is defined in the file named after its rule. The race rule has a folder, races/.
std::unique_ptr<Rule> make_barriers_rule(Context& context);
std::unique_ptr<Rule> make_bounds_rule(Context& context);
std::unique_ptr<Rule> make_copies_rule(Context& context);
std::unique_ptr<Rule> make_frees_rule(Context& context);
std::unique_ptr<Rule> make_unset_rule(Context& context);
std::unique_ptr<Rule> make_uploads_rule(Context& context);
std::unique_ptr<Rule> make_watchpoint_rule(Context& context);
std::unique_ptr<Rule> make_locals_rule(Context& context);
std::unique_ptr<Rule> make_numbers_rule(Context& context);
std::unique_ptr<Rule> make_aliasing_rule(Context& context);
std::unique_ptr<Rule> make_launches_rule(Context& context);
std::unique_ptr<Rule> make_leaks_rule(Context& context);
std::unique_ptr<Rule> make_loans_rule(Context& context);
std::unique_ptr<Rule> make_outputs_rule(Context& context);
std::unique_ptr<Rule> make_pointers_rule(Context& context);
std::unique_ptr<Rule> make_routines_rule(Context& context);
std::unique_ptr<Rule> make_traffic_rule(Context& context);

}  // namespace ferry::check
