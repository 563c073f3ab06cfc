// Reports NaNs that reach memory, overflows of narrow floats, and casts that wrap round.
#include <cfloat>
#include <cmath>

#include "check/rules/rules.hpp"
#include "check/wording.hpp"

namespace ferry::check {
namespace {

std::string spelled(const std::string& operation, const std::vector<double>& operands) {
  std::vector<std::string> numbers;
  for (const double operand : operands) numbers.push_back(fmt::format("{:g}", operand));
  if (operation == "fma")
    return fmt::format("{} * {} + {}", numbers.at(0), numbers.at(1), numbers.at(2));
  return operation.size() == 1 ? join(numbers, " " + operation + " ")
                               : fmt::format("{}({})", operation, join(numbers));
}

std::string cause_of_nan(const std::string& operation, const std::vector<double>& operands) {
  if (std::ranges::any_of(operands, [](double each) { return std::isinf(each); })) {
    return "An operand is infinite. That may be a mask or a first maximum of -inf that nothing "
           "replaced, or an earlier overflow, as of exp, or a division by zero. Test for that case "
           "first.";
  }
  if (operation == "/")
    return "Both are zero, as with an empty sum or a vector of no length. Test the divisor first.";
  return "That is outside the function's domain. Rounding may have taken it there: clamp it first.";
}

class Numbers final : public Rule {
 public:
  using Rule::Rule;

  void stored_nan(const ThreadAt& thread, Mark mark) override {
    const Origin& origin = *context().origins.of(mark);
    context().findings.note(
        {Kind::not_finite, context().traces[origin.trace].site}, thread.block.launch->number, [&] {
          const Origin::Case& made = origin.case_for(thread);
          return Finding{Kind::not_finite,
                         thread_of(context(), *made.launch, made.block_rank, made.thread,
                                   origin.trace, "arithmetic"),
                         fmt::format("kernel {} makes a NaN here, as {}, and it reaches memory",
                                     made.launch->kernel, spelled(origin.name, made.operands)),
                         cause_of_nan(origin.name, made.operands),
                         party_of(context(), thread, "store")};
        });
  }

  void overflowed_float(const ThreadAt& thread, double value, unsigned bits) override {
    // A value near FLT_MAX, such as a mask or the start of a maximum, is meant as infinity.
    if (std::abs(value) >= FLT_MAX / 2) return;
    report(context(), Kind::not_finite, thread, "arithmetic", [&](Finding& finding) {
      finding.message = fmt::format("in {}, {:g} overflows a float of {} bits",
                                    subject_of(finding.party), value, bits);
      finding.cause =
          bits == 16
              ? "A half ends at 65,504. Keep sums and products in float, or scale them down first."
              : "Scale the values down first, or convert with __NV_SATFINITE.";
    });
  }

  void wrapped_in_cast(const ThreadAt& thread, double value, std::int64_t result,
                       unsigned bits) override {
    report(context(), Kind::out_of_range_cast, thread, "cast", [&](Finding& finding) {
      finding.message = fmt::format("{} casts {:g} to an integer of {} bits",
                                    subject_of(finding.party), value, bits);
      if (std::isnan(value)) {
        finding.cause = "No integer stands for a NaN. Test for it first.";
      } else {
        finding.message += fmt::format(", and gets {}", result);
        finding.cause = "A cast to fewer than 32 bits wraps round. Clamp the float before it.";
      }
    });
  }
};

}  // namespace

std::unique_ptr<Rule> make_numbers_rule(Context& context) {
  return std::make_unique<Numbers>(context);
}

}  // namespace ferry::check
