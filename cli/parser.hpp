#pragma once

#include "cli/common/command.hpp"

namespace ferry::cli {

struct Parsed {
  /// With its options filled in. Null if there is nothing to run: then the help, the version or an
  /// error has been printed.
  Command* command = nullptr;
  Status status = Status::ok;
  std::string error{};  ///< What is wrong with the words, if anything.
};

/// Null if the first word names none.
Command* find_command(const Commands& commands, const Words& words);

Parsed parse(const Commands& commands, const Words& words);

}  // namespace ferry::cli
