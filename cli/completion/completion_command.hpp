#pragma once

#include "cli/common/command.hpp"

namespace ferry::cli {

/// `commands` are those that it completes, and must outlive it.
std::unique_ptr<Command> make_completion_command(const Commands& commands);

}  // namespace ferry::cli
