#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

// This header depends on nothing else in Ferry, so that tests and benchmarks of the shared library
// can use it.
namespace ferry {

/// The null-terminated array that exec takes. It points into `texts`.
inline std::vector<char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

/// How a child process is to start.
struct Spawn {
  struct Copied {
    int descriptor;  ///< The descriptor's number in the child.
    int from;        ///< The descriptor of this process that it duplicates.
  };
  struct Opened {
    int descriptor;
    std::string path;
    int flags;
  };

  /// The first is the program, which is looked for on the PATH unless it has a slash.
  std::vector<std::string> arguments;
  /// The child's whole environment, as NAME=VALUE. By default it inherits this process's.
  std::optional<std::vector<std::string>> variables{};
  std::vector<Copied> copied{};
  std::vector<Opened> opened{};
  std::string folder{};
  /// Gives the child a process group of its own, with no signal blocked or ignored.
  bool is_isolated = false;
};

/// Returns 0 and sets `child`, or returns an errno.
inline int spawn(const Spawn& how, pid_t& child) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [descriptor, from] : how.copied)
    posix_spawn_file_actions_adddup2(&actions, from, descriptor);
  for (const auto& [descriptor, path, flags] : how.opened)
    posix_spawn_file_actions_addopen(&actions, descriptor, path.c_str(), flags, 0);
  if (!how.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, how.folder.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (how.is_isolated) {
    sigset_t signals;
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    posix_spawnattr_setflags(
        &attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  }
  const int error = posix_spawnp(&child, how.arguments.front().c_str(), &actions, &attributes,
                                 c_strings(how.arguments).data(),
                                 how.variables ? c_strings(*how.variables).data() : environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace ferry
