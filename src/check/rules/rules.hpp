#pragma once

#include "sim/checker/check.hpp"

namespace ferry::check {

// The checks that watch a program run, in the order in which they see an access.
std::unique_ptr<Check> check_pointers(Context& context);
std::unique_ptr<Check> check_bounds(Context& context);
std::unique_ptr<Check> check_races(Context& context);
std::unique_ptr<Check> check_outputs(Context& context);
std::unique_ptr<Check> check_initialization(Context& context);
std::unique_ptr<Check> check_barriers(Context& context);
std::unique_ptr<Check> check_traffic(Context& context);

// Those of a single event. A `refusal` is the runtime's own word for what is wrong.

Verdict check_copy(Context& context, const Transfer& transfer, std::string_view function);
void report_refused_copy(Context& context, std::string_view function, std::string_view refusal);
void report_refused_launch(Context& context, const Operation& launch,
                           const ferry_sim::Kernel& kernel, std::string_view refusal);
void check_loans(Context& context, const Touch& touch);
void check_result_pointer(Context& context, Address result);
void report_bad_free(Context& context, Address pointer, std::string_view function);
void report_leaks(Context& context);
void explain_use_after_free(Context& context, const Area& area, Finding& finding);
void report_bad_mask(Context& context, const RunningBlock& block, sim::Arrival arrival,
                     sim::Lanes mask);
void report_unchecked(Context& context, const Operation& launch);
void report_failure(Context& context, const Operation& launch, Party thread, Site site,
                    ferry_sim::Failure failure, const std::string& message, bool is_past_deadline);

}  // namespace ferry::check
