#pragma once

#include "compiler/passes/passes.hpp"

namespace ferry::compiler {

Pass widen;

}  // namespace ferry::compiler
