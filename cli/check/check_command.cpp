#include "cli/check/check_command.hpp"

#include "cli/common/sarif_option.hpp"
#include "cli/run/run_command.hpp"
#include "core/files.hpp"
#include "core/mpi.hpp"
#include "core/partial_check.hpp"
#include "report/sarif.hpp"

namespace ferry::cli {
namespace {

class CheckCommand final : public RunCommand {
 public:
  CheckCommand()
      : RunCommand("check", "Run such a program, and name its faults at their lines",
                   "ferry check reduce.cu --advice --suppress leak") {}

  Options options() override {
    Options all = RunCommand::options();
    all.insert(
        all.end(),
        {{"--advice", &gives_advice_, "", "Count each line's memory sectors and bank conflicts"},
         {"--suppress", &suppressed_, "KINDS",
          "Leave out these kinds of finding, such as race,leak"},
         {"--no-comments", &ignores_comments_, "", "Disregard \"ferry: ignore\" comments"},
         {"--kernel-timeout", &block_seconds_, "SECONDS",
          "Stop a kernel once one block has run this long; the default is 20",
          Option::Constraint::above_zero},
         {"--stop-at-error", &stops_at_error_, "", "End the program at its first error"},
         {"--only-kernels", &only_kernels_, "NAMES",
          "Check only these kernels, such as scan*,sort, and run the rest at full speed"},
         {"--only-launches", &only_launches_, "RANGE",
          "Check only these launches of each kernel, such as 1-3"},
         {"--only-blocks", &only_blocks_, "RANGE",
          "Check only these blocks of each launch, such as 0-9"},
         sarif_option(sarif_path_)});
    return all;
  }

  Words files() const override { return {sarif_path_}; }

 private:
  /// The options add to what the environment asks for.
  std::optional<check::Options> checks() const override {
    for (const auto& [variable, value] : {std::pair(only_kernels_variable, only_kernels_),
                                          {only_launches_variable, only_launches_},
                                          {only_blocks_variable, only_blocks_}}) {
      if (!value.empty()) setenv(variable, value.c_str(), 1);
    }
    if (!sarif_path_.empty()) require_place_for_sarif(path_for_rank(sarif_path_));
    check::Options chosen = check::Options::from_environment();
    for (const std::string& list : suppressed_) chosen.suppressed.merge(check::parse_kinds(list));
    chosen.obeys_comments &= !ignores_comments_;
    chosen.gives_advice |= gives_advice_;
    chosen.block_seconds = block_seconds_.value_or(chosen.block_seconds);
    chosen.stops_at_error |= stops_at_error_;
    return chosen;
  }

  void conclude(const RunResult& result) const override {
    check::Report report = result.report;
    if (report.doubt.empty()) report.doubt = result.problem;
    if (!sarif_path_.empty()) write_file(path_for_rank(sarif_path_), to_sarif(report));
  }

  Words suppressed_;
  bool ignores_comments_ = false;
  bool gives_advice_ = false;
  std::optional<double> block_seconds_;
  bool stops_at_error_ = false;
  std::string only_kernels_;
  std::string only_launches_;
  std::string only_blocks_;
  std::string sarif_path_;
};

}  // namespace

std::unique_ptr<Command> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace ferry::cli
