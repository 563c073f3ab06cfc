#pragma once

#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

#include "core/descriptor.hpp"

namespace ferry::sdk {

/// What a program and all its descendants tell `ferry run` or `ferry check` as they go. It is an
/// in-memory file that each process maps, so it survives however they end, and works on a full
/// disk. Findings are appended to the file after this struct. A program can write anything here, so
/// the reader trusts none of it.
struct Journal {
  static constexpr const char* file_name = "ferry-journal";

  /// Who holds the file, and reads it in the end.
  enum class Reader { ferry_run, ferry_check, ferry_exec, checked_program };

  struct Launch {
    std::array<char, 256> kernel;
    std::array<char, 48> status;  ///< CUDA's name for the result; empty until there is one.
    std::array<unsigned, 3> grid;
    std::array<unsigned, 3> block;
    std::uint64_t shared_bytes;
    double seconds;
  };

  struct Crash {
    int signal;
    /// The instruction, and then the calls that led to it, as addresses in the program's file.
    std::array<std::uint64_t, 32> stack;
  };

  /// Whether `ferry run` or `ferry check` reports on the whole program.
  bool is_read_by_command() const {
    return reader == Reader::ferry_run || reader == Reader::ferry_check;
  }

  Reader reader;
  std::uint64_t device_memory_limit;  ///< 0 for none.
  /// Gives each checked process a unique number, since process ids are reused.
  std::atomic<std::uint32_t> checked_processes;
  /// The number of processes that have work under way or a verdict still open. A process that is
  /// killed stays counted.
  std::atomic<std::uint32_t> unsettled_processes;
  std::atomic<int> append_error;  ///< The errno of a failure to append findings, or 0.
  std::atomic<bool> has_unchecked_launch;
  /// For `ferry exec --check`: the number of checked programs with an error that they have not
  /// printed yet.
  std::atomic<std::uint32_t> untold_errors;
  std::array<char, 1024> unsupported;  ///< What Ferry lacked, if that ended a process.
  Crash crash;
  std::array<char, 48> called_before_init;  ///< The first CNRT 4 call without cnrtInit.
  std::atomic<std::uint64_t> launch_count;
  std::array<Launch, 10'000> launches;  ///< Launches beyond these are only counted.
};

/// The name of the in-memory file to which `ferry check` redirects an OpenCL program's standard
/// error.
constexpr const char* oclgrind_log_name = "ferry-oclgrind";

/// Opens for appending the journal that this process holds, or else the one that its nearest
/// ancestor holds. A child thus finds it even if its parent has cleared the environment and closed
/// every descriptor. `from` is the process at which the search starts.
Descriptor open_journal(pid_t from = getpid());
/// Maps a journal until the process ends. Returns null if the file is not a journal.
Journal* map_journal(int file);

/// How long a process may outlive the program before its findings are given up.
constexpr int grace_seconds = 3;

/// Counts a process as running until it ends or calls exec, whichever descriptors it closes. A
/// child that it forks counts too. This is a shared lock on the journal, which a mapping keeps.
class RunningMark {
 public:
  RunningMark();
  RunningMark(const RunningMark&) = delete;
  RunningMark& operator=(const RunningMark&) = delete;
  ~RunningMark();

  /// Waits for every process that holds a mark. Returns false if one is left after `grace_seconds`.
  static bool wait_for_all();

 private:
  void* mapping_;
};

/// Null unless the program descends from one that reads a journal.
Journal* journal();

void set_text(auto& field, std::string_view text) { text.copy(field.data(), field.size()); }

}  // namespace ferry::sdk
