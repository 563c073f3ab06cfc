#pragma once

#include "check/wording.hpp"

namespace ferry::check {

/// Returns whether the load raced with the store that it should have followed. The race is then
/// reported instead of the unset value.
bool came_too_early(const Context& context, const Origin& origin, const Origin::Case& load);

/// Makes the finding for an unset value, placed at the line that first loaded it.
Finding explain_unset(Context& context, const Origin& origin, const Origin::Case& load);

}  // namespace ferry::check
