#pragma once

#include "cli/common/command.hpp"

namespace ferry::cli {

struct Parsed {
  /// The command, with its options filled in. It is null if there is nothing to run, in which case
  /// the help, the version or an error has been printed.
  Command* command = nullptr;
  Status status = Status::ok;
  std::string error{};  ///< What is wrong with the words, if anything.
};

/// Returns the command that the first word names, or null.
Command* find_command(const Commands& commands, const Words& words);

Parsed parse(const Commands& commands, const Words& words);

}  // namespace ferry::cli
