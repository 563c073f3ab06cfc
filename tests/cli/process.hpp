#pragma once

#include <string>
#include <vector>

namespace test {

struct Finished {
  int status;  ///< -1 after a signal.
  std::string out;
  std::string err;
};

struct Surroundings {
  std::string folder = ".";
  std::string input{};
};

/// Where a program lies that was built with this one. An absolute path comes back as it is.
std::string path_of(const std::string& program);

Finished run(const std::string& program, std::vector<std::string> arguments = {},
             const Surroundings& surroundings = {});

}  // namespace test
