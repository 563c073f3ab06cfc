#include "cli/cc/cc_command.hpp"

#include "cli/cc/cc.hpp"

namespace ferry::cli {
namespace {

class CcCommand final : public Command {
 public:
  CcCommand()
      : Command({"cc", "Stand in for nvcc in an existing build: [--check] [nvcc flags]",
                 "make NVCC=\"ferry cc\"", Takes::nvcc_flags}) {}

  int run(const Output& output) override {
    if (nvcc_words == Words{"--version"} || nvcc_words == Words{"-V"}) {
      // Build scripts read the release from the second line.
      output.line("ferry " FERRY_VERSION ", standing in for nvcc on the CPU");
      output.line("Cuda compilation tools, release 13.0, V13.0.0");
      return static_cast<int>(Status::ok);
    }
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
