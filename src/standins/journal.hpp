#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace ferry::standins {

/// What a program tells `ferry run` as it goes. Both map one file, so it survives any end of the
/// program. The program can write anything here, and the reader trusts none of it.
struct Journal {
  /// Holds the file's path.
  static constexpr const char* variable = "FERRY_JOURNAL";
  /// Set if the command is `ferry check`.
  static constexpr const char* checking_variable = "FERRY_CHECKING";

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

  std::uint64_t device_memory_limit;  ///< From `ferry run`; 0 for none.
  Crash crash;
  std::array<char, 48> called_before_init;  ///< The first function of CNRT 4 that was.
  std::atomic<std::uint64_t> launch_count;
  std::array<Launch, 10'000> launches;  ///< The first so many.
};

/// Null unless `ferry run` or `ferry check` started the program.
Journal* journal();

void set_text(auto& field, std::string_view text) { text.copy(field.data(), field.size()); }

}  // namespace ferry::standins
