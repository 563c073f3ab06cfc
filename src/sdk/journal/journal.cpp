#include "sdk/journal/journal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/mman.h>

#include <filesystem>
#include <fstream>
#include <thread>

namespace ferry::sdk {
namespace fs = std::filesystem;
namespace {

/// Returns 0 if the process has no parent, or if its status cannot be read.
pid_t parent_of(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("PPid:")) return std::stoi(line.substr(5));
  }
  return 0;
}

}  // namespace

Descriptor open_journal(pid_t from) {
  const fs::path wanted = fmt::format("/memfd:{} (deleted)", Journal::file_name);
  for (pid_t process = from; process != 0; process = parent_of(process)) {
    std::error_code failed;
    for (fs::directory_iterator link(fmt::format("/proc/{}/fd", process), failed);
         link != end(link); link.increment(failed)) {
      if (fs::read_symlink(*link, failed) == wanted)
        return Descriptor(open(link->path().c_str(), O_RDWR | O_APPEND | O_CLOEXEC));
    }
  }
  return Descriptor();
}

Journal* map_journal(int file) {
  if (lseek(file, 0, SEEK_END) < off_t{sizeof(Journal)}) return nullptr;
  void* const mapping = mmap(nullptr, sizeof(Journal), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  return mapping == MAP_FAILED ? nullptr : static_cast<Journal*>(mapping);
}

RunningMark::RunningMark() {
  const Descriptor file = open_journal();
  flock(file.get(), LOCK_SH);
  mapping_ = mmap(nullptr, 1, PROT_NONE, MAP_SHARED, file.get(), 0);
}

RunningMark::~RunningMark() { munmap(mapping_, 1); }

bool RunningMark::wait_for_all() {
  const Descriptor file = open_journal();
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(grace_seconds);
  while (file && flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

Journal* journal() {
  static Journal* const opened = map_journal(open_journal().get());
  return opened;
}

}  // namespace ferry::sdk
