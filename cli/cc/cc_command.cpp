#include "cli/cc/cc_command.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/cc/cc.hpp"
#include "compiler/driver/toolkit.hpp"

namespace ferry::cli {
namespace {

class CcCommand final : public Command {
 public:
  CcCommand()
      : Command({"cc", "Stand in for nvcc in an existing build: [--check] [nvcc flags]",
                 "make NVCC=\"ferry cc\"", Takes::nvcc_flags}) {}

  int run(const Output& output) override {
    const auto has = [&](std::string_view flag) {
      return std::ranges::count(nvcc_words, flag) != 0;
    };
    if (has("--version") || has("-V")) {
      output.line("", compiler::describe_version());
      return static_cast<int>(Status::ok);
    }
    if (has("--list-gpu-arch") || has("--list-gpu-code")) {
      for (const int number : {75, 80, 86, 87, 89, 90})
        output.line(fmt::format("{}_{}", has("--list-gpu-code") ? "sm" : "compute", number));
      return static_cast<int>(Status::ok);
    }
    // Print this before parsing, because CMake passes -v with a file that does not exist.
    if (has("-v") || has("--verbose"))
      fmt::print(stderr, "{}",
                 compiler::describe_toolkit(has("--check") ? compiler::Build::checked
                                                           : compiler::Build::plain));
    const compiler::BuildRequest request = compiler::parse_nvcc_flags(nvcc_words);
    const auto build = [&] {
      cc(request);
      return Status::ok;
    };
    const int status = run_in_child(build, output);
    if (status == 0) start_if_asked(request);
    return status;
  }
};

}  // namespace

std::unique_ptr<Command> make_cc_command() { return std::make_unique<CcCommand>(); }

}  // namespace ferry::cli
