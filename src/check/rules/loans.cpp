// Finds the host's accesses to memory that a non-blocking OpenCL transfer may still be using.
#include <utility>

#include "check/rules/rules.hpp"
#include "check/wording.hpp"

namespace ferry::check {
namespace {

class Loans final : public Rule {
 public:
  using Rule::Rule;

  void lent(const Loan& loan, std::string_view function) override {
    // Only an OpenCL program gets here, so no other pays for this rule at each access.
    if (!std::exchange(is_watching_, true)) watch_accesses();
    context().allocations.watch(loan.start, loan.bytes, 1);
    loans_.emplace_back(loan,
                        Operation{.function = std::string(function), .call = Stack::capture()});
  }

  void loans_ended() override {
    for (const auto& [loan, transfer] : std::exchange(loans_, {}))
      context().allocations.watch(loan.start, loan.bytes, -1);
  }

  Verdict accessed(MemoryAccess& access) override {
    if (!access.is_by_host()) return Verdict::fine;
    for (const std::pair<Loan, Operation>& entry : loans_) {
      const Loan& loan = entry.first;
      const Operation& transfer = entry.second;
      const bool overlaps =
          access.address < loan.start + loan.bytes && loan.start < access.address + access.bytes;
      if (!overlaps || (!loan.is_written && !access.is_write())) continue;
      report(context(), Kind::race, access, [&](Finding& finding) {
        finding.message = fmt::format("the host {} memory that a non-blocking {} may still be {}",
                                      verb_of(access.kind), transfer.function,
                                      loan.is_written ? "writing" : "reading");
        finding.other = party_of(context(), transfer);
        finding.cause =
            "Wait first, with clFinish or clWaitForEvents, or pass CL_TRUE to make the call block. "
            "clFlush does not wait.";
      });
      break;
    }
    return Verdict::fine;
  }

 private:
  std::vector<std::pair<Loan, Operation>> loans_;
  bool is_watching_ = false;
};

}  // namespace

std::unique_ptr<Rule> make_loans_rule(Context& context) { return std::make_unique<Loans>(context); }

}  // namespace ferry::check
