#pragma once

#include "compiler/edits.hpp"

namespace ferry::compiler {

/// Makes each k<<<configuration>>>(arguments) a configured call.
void rewrite_launches(const Tokens& tokens, Edits& edits);

}  // namespace ferry::compiler
