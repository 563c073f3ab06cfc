#include "process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

namespace peers {

bool succeeds(std::vector<std::string> command, std::size_t* peak_bytes) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  int status = -1;
  rusage usage{};
  if (posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0)
    wait4(child, &status, 0, &usage);
  posix_spawn_file_actions_destroy(&actions);
  if (peak_bytes) *peak_bytes = static_cast<std::size_t>(usage.ru_maxrss) * 1024;
  return status == 0;
}

std::size_t require_success(const std::vector<std::string>& command) {
  std::size_t peak_bytes = 0;
  if (!succeeds(command, &peak_bytes)) throw std::runtime_error(command[0] + " failed");
  return peak_bytes;
}

std::filesystem::path make_scratch_folder() {
  auto folder =
      std::filesystem::temp_directory_path() / ("ferry-peers-" + std::to_string(getpid()));
  std::filesystem::create_directory(folder);
  return folder;
}

}  // namespace peers
