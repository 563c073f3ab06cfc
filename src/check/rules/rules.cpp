#include "check/rules/rules.hpp"

#include "check/rules/races/races.hpp"

namespace ferry::check {

Rules make_rules(Context& context) {
  Rules rules;
  // The rules that watch accesses see each access in this order, until one of them objects.
  for (const auto make :
       {make_pointers_rule, make_bounds_rule, make_races_rule, make_outputs_rule, make_unset_rule,
        make_aliasing_rule, make_barriers_rule, make_uploads_rule, make_locals_rule,
        make_numbers_rule, make_copies_rule, make_routines_rule, make_frees_rule,
        make_launches_rule, make_leaks_rule, make_loans_rule})
    rules.push_back(make(context));
  if (context.options.gives_advice) rules.push_back(make_traffic_rule(context));
  if (context.subject == Context::Subject::kernels) rules.push_back(make_watchpoint_rule(context));
  return rules;
}

}  // namespace ferry::check
