#pragma once

#include "cli/common/command.hpp"

namespace ferry::cli {

std::unique_ptr<Command> make_embed_command();

}  // namespace ferry::cli
