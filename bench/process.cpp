#include "process.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>

#include "../src/core/spawn.hpp"

namespace peers {

bool succeeds(std::vector<std::string> command, std::size_t* peak_bytes) {
  pid_t child = 0;
  int status = -1;
  rusage usage{};
  const ferry::Spawn how{.arguments = std::move(command),
                         .opened = {{STDOUT_FILENO, "/dev/null", O_WRONLY}}};
  if (ferry::spawn(how, child) == 0) wait4(child, &status, 0, &usage);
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
