#include "cli/process.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <stdexcept>

#include "core/spawn.hpp"
#include "support/scratch.hpp"

namespace test {

std::string path_of(const std::string& program) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(program);
}

Finished run(const std::string& program, std::vector<std::string> arguments,
             const Surroundings& surroundings) {
  arguments.insert(arguments.begin(), path_of(program));
  const Scratch streams;
  pid_t child = 0;
  const int error =
      ferry::spawn({.arguments = arguments,
                    .opened = {{STDOUT_FILENO, streams.write("out", ""), O_WRONLY},
                               {STDERR_FILENO, streams.write("err", ""), O_WRONLY},
                               {STDIN_FILENO, streams.write("in", surroundings.input), O_RDONLY}},
                    .folder = surroundings.folder},
                   child);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child)
    throw std::runtime_error("cannot run " + arguments[0]);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, streams.read("out"), streams.read("err")};
}

}  // namespace test
