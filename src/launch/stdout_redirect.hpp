#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

namespace ferry::launch {

/// Decides where a kernel's printf goes, for a scope.
class StdoutRedirect {
 public:
  enum class To { standard_output, standard_error, nowhere };

  explicit StdoutRedirect(To to) : saved_(dup(STDOUT_FILENO)) {
    std::fflush(stdout);
    if (to == To::standard_output) return;
    const int other = to == To::nowhere ? open("/dev/null", O_WRONLY) : dup(STDERR_FILENO);
    dup2(other, STDOUT_FILENO);
    close(other);
  }
  StdoutRedirect(const StdoutRedirect&) = delete;
  StdoutRedirect& operator=(const StdoutRedirect&) = delete;
  ~StdoutRedirect() {
    std::fflush(stdout);
    dup2(saved_, STDOUT_FILENO);
    close(saved_);
  }

 private:
  int saved_;
};

}  // namespace ferry::launch
