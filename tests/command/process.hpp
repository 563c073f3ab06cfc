#pragma once

#include <string>
#include <vector>

namespace test {

struct Finished {
  int status;  ///< -1 after a signal.
  std::string out;
  std::string err;
};

/// Runs a program that lies beside this one.
Finished run(const std::string& program, std::vector<std::string> arguments = {});

}  // namespace test
