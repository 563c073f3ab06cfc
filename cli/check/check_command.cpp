#include "cli/check/check_command.hpp"

#include "cli/run/run_command.hpp"

namespace ferry::cli {
namespace {

class CheckCommand final : public RunCommand {
 public:
  CheckCommand()
      : RunCommand("check", "Run such a program, and name its faults at their lines",
                   "ferry check reduce.cu --advice --suppress leak") {}

  Options options() override {
    Options all = RunCommand::options();
    all.insert(all.end(), {{"--advice", &gives_advice_, "",
                            "Count each line's memory sectors and bank conflicts"},
                           {"--suppress", &suppressed_, "KINDS",
                            "Leave out these kinds of finding, such as race,leak"},
                           {"--no-comments", &ignores_comments_, "",
                            "Let no \"ferry: ignore\" comment suppress a finding"},
                           {"--kernel-timeout", &block_seconds_, "SECONDS",
                            "Stop a kernel once one block has run this long; the default is 20",
                            Option::Constraint::above_zero}});
    return all;
  }

 private:
  /// The options add to what the environment asks for.
  std::optional<check::Options> checks() const override {
    check::Options chosen = check::Options::from_environment();
    for (const std::string& list : suppressed_) chosen.suppressed.merge(check::parse_kinds(list));
    chosen.obeys_comments &= !ignores_comments_;
    chosen.gives_advice |= gives_advice_;
    chosen.block_seconds = block_seconds_.value_or(chosen.block_seconds);
    return chosen;
  }

  Words suppressed_;
  bool ignores_comments_ = false;
  bool gives_advice_ = false;
  std::optional<double> block_seconds_;
};

}  // namespace

std::unique_ptr<Command> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace ferry::cli
