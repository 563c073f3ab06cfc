#pragma once

#include "source/edits.hpp"

namespace ferry::source {

/// Makes each k<<<configuration>>>(arguments) a configured call.
void rewrite_launches(const Tokens& tokens, Edits& edits);

}  // namespace ferry::source
