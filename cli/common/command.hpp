#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/common/output.hpp"

namespace ferry::cli {

using Words = std::vector<std::string>;

/// An option, or a positional argument if its name has no dash. Commands describe theirs as data,
/// so that only parser.cpp has to compile CLI11.
struct Option {
  /// Where the value goes. A bool makes it a flag, and Words let it be given many times.
  using Target = std::variant<bool*, std::string*, std::optional<std::string>*, Words*, double*,
                              std::optional<double>*, std::uint64_t*, std::optional<std::uint64_t>*,
                              std::optional<std::int64_t>*>;
  enum class Constraint {
    none,
    required,
    above_zero,
    bytes,        ///< A size that may have a unit, as in 48K.
    memory_size,  ///< A size above zero that may have a unit. A small bare number is in MiB.
  };

  std::string name;
  Target target;
  std::string type;  ///< What the help calls the value, such as PATH.
  std::string help;
  Constraint constraint = Constraint::none;
  std::uint64_t most = 0;  ///< Unless this is 0, the value must be from 1 to this.
  bool shows_default = false;
  Words choices{};
};
using Options = std::vector<Option>;

/// One of `ferry`'s commands. It holds the values of its options, does the work, and prints.
class Command {
 public:
  /// The words that the command takes besides its options.
  enum class Takes {
    nothing_more,
    program,     ///< Files and nvcc's flags among the options, and the program's own after --.
    command,     ///< Another command, after --.
    nvcc_flags,  ///< All of its words are nvcc's, and it has no options.
  };

  struct Description {
    std::string name;
    std::string job;
    std::string example;
    Takes takes = Takes::nothing_more;
    Output::Blank blank_report = nullptr;
  };

  explicit Command(Description described) : description(std::move(described)) {}
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  /// Returns the options in the order that the help lists them. Their targets point into this
  /// object.
  virtual Options options() { return {}; }
  /// Every file that the options may name. The report must replace none of them.
  virtual Words files() const { return {}; }
  /// Returns the exit status. An exception becomes a message and Status::not_done.
  virtual int run(const Output& output) = 0;

  const Description description;
  std::string json_path;
  Words nvcc_words;
  Words program_words;

 protected:
  Option json_option() {
    return {"--json", &json_path, "PATH", "Write the report here; - is standard output"};
  }
  static Option device_option(std::string& id) {
    return {"--device", &id, "ID", "cpu, sim, cuda:0, opencl:0, gpu, auto"};
  }
};

using Commands = std::vector<std::unique_ptr<Command>>;

/// For work that may start compilers. It runs in a child process, so that an interrupt leaves none
/// of them running, and none of their files. Returns the exit status.
int run_in_child(const std::function<Status()>& work, const Output& output);

}  // namespace ferry::cli
