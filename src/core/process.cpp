#include "core/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry {
namespace {

constexpr std::size_t max_output_bytes = mib;

void add_inherited(std::vector<std::string>& variables) {
  const auto name_of = [](std::string_view variable) {
    return variable.substr(0, variable.find('='));
  };
  for (char** entry = environ; *entry; ++entry) {
    if (std::ranges::count(variables, name_of(*entry), name_of) == 0)
      variables.emplace_back(*entry);
  }
}

std::string drain(int descriptor) {
  std::string output;
  std::array<char, 16 * kib> chunk;
  while (const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, chunk.data(), chunk.size()))) {
    if (count < 0) break;
    if (output.size() < max_output_bytes) output.append(chunk.data(), static_cast<size_t>(count));
  }
  return output;
}

[[noreturn]] void fail_to_run(const std::string& program, int code) {
  fail(Error::Kind::system,
       fmt::format("cannot run {}: {}", program, std::generic_category().message(code)));
}

}  // namespace

ToolResult run_tool(const std::vector<std::string>& arguments, std::vector<std::string> variables) {
  variables.emplace_back("LC_ALL=C");
  add_inherited(variables);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_run(arguments[0], errno);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0].c_str(), &actions, nullptr,
                                c_strings(arguments).data(), c_strings(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output = drain(ends[0]);
  close(ends[0]);
  if (error != 0) fail_to_run(arguments[0], error);

  int status = 0;
  // A process that ignores SIGCHLD learns no status, and has only the messages to go by.
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
    status = contains(output, "error") ? 1 << 8 : 0;
  if (WIFSIGNALED(status)) {
    fail(Error::Kind::system,
         fmt::format("{} was ended by signal {}", arguments[0], WTERMSIG(status)));
  }
  return {status == 0, std::move(output)};
}

std::string find_program(const std::string& name) {
  const std::string path = environment("PATH");
  const std::vector<std::string> folders = contains(name, "/")
                                               ? std::vector<std::string>{"."}
                                               : split(path.empty() ? "/usr/bin:/bin" : path, ':');
  for (const std::string& folder : folders) {
    std::error_code ignored;
    const std::filesystem::path file =
        std::filesystem::absolute(std::filesystem::path(folder) / name, ignored);
    if (is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0) return file;
  }
  return {};
}

std::vector<char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace ferry
