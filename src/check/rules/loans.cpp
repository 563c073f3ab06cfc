// The host's use of memory that a non-blocking transfer of OpenCL has not given back.
#include "sim/checker/wording.hpp"
#include "sim/checks/checks.hpp"

namespace ferry::check {

void check_loans(Context& context, const Touch& touch) {
  for (const std::pair<Loan, Operation>& entry : context.loans) {
    const Loan& loan = entry.first;
    const Operation& transfer = entry.second;
    const bool overlaps =
        touch.address < loan.start + loan.bytes && loan.start < touch.address + touch.bytes;
    if (!overlaps || (!loan.is_written && !touch.is_write())) continue;
    report(context, Kind::race, touch, [&](Finding& finding) {
      finding.message = fmt::format("the host {} memory that a non-blocking {} may still be {}",
                                    verb_of(touch.kind), transfer.function,
                                    loan.is_written ? "writing" : "reading");
      finding.other = party_of(context, transfer);
      finding.cause =
          "Wait first, with clFinish or clWaitForEvents, or pass CL_TRUE to make the call block. "
          "clFlush does not wait.";
    });
    return;
  }
}

}  // namespace ferry::check
