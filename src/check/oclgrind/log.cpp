// Translates each of Oclgrind's reports into a finding.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "check/oclgrind/entries.hpp"
#include "core/text.hpp"

namespace ferry::check::oclgrind {
namespace {

Finding meaning(Kind kind, std::string message, std::string_view cause) {
  return {.kind = kind, .message = std::move(message), .cause = std::string(cause)};
}

constexpr std::string_view index_cause =
    "The index can be too large, or negative. Check the guard against the length, the end of the "
    "loop, and that the size was given in bytes where bytes are meant.";
constexpr std::string_view alignment_cause =
    "A pointer was cast to a wider type at an offset that is no multiple of that type's size. "
    "vloadn and vstoren need only the alignment of one element.";
constexpr std::string_view unwritten_cause =
    "The value comes from a variable, local memory or a buffer that nothing had written; none of "
    "them starts as zero. This is where it was used, and it may have been read earlier.";
constexpr std::string_view access_flag_cause =
    "The buffer's flags say what kernels may do with it, not the host. Create it with "
    "CL_MEM_READ_WRITE, or check the order of the kernel's arguments.";
constexpr std::string_view mapping_cause =
    "The host has the buffer until it is unmapped. Call clEnqueueUnmapMemObject before the kernel.";
constexpr std::string_view copy_event_cause =
    "All work-items of a group have to pass the event of each async_work_group_copy to "
    "wait_group_events, once.";
constexpr std::string_view simulator_cause =
    "This may be a limit of Oclgrind, which simulates OpenCL 1.2, and no fault of the program. "
    "What depends on it was not checked.";

struct KnownReport {
  std::string_view heading;
  Kind kind;
  std::string_view message;
  std::string_view cause;
};

constexpr std::array<KnownReport, 13> known_reports{{
    {"Invalid read from write-only", Kind::out_of_bounds,
     "read of a buffer that was created with CL_MEM_WRITE_ONLY", access_flag_cause},
    {"Invalid write to read-only", Kind::out_of_bounds,
     "write to a buffer that was created with CL_MEM_READ_ONLY", access_flag_cause},
    {"Invalid read from buffer mapped", Kind::race,
     "read of a buffer that the host has mapped for writing", mapping_cause},
    {"Invalid write to mapped", Kind::race, "write to a buffer that the host has mapped",
     mapping_cause},
    {"Invalid memory load", Kind::misaligned, "read at an address that is not aligned for its type",
     alignment_cause},
    {"Invalid memory store", Kind::misaligned,
     "write at an address that is not aligned for its type", alignment_cause},
    {"Unaligned address on", Kind::misaligned,
     "atomic operation at an address that is not aligned for its type", alignment_cause},
    {"Uninitialized value written", Kind::uninitialized_read,
     "the value stored here is uninitialised", unwritten_cause},
    {"Uninitialized address", Kind::uninitialized_read,
     "the address used here depends on an uninitialised value", unwritten_cause},
    {"Controlflow depends on uninitialized", Kind::uninitialized_read,
     "a condition depends on an uninitialised value", unwritten_cause},
    {"Instruction depends on an uninitialized", Kind::uninitialized_read,
     "an index into a vector is uninitialised", unwritten_cause},
    {"Invalid wait event", Kind::kernel_failure,
     "wait_group_events was given an event of no pending copy", copy_event_cause},
    {"Work-item finished without waiting", Kind::race,
     "the work-group ended without waiting for an asynchronous copy", copy_event_cause},
}};

bool is_invalid_access(const LogEntry& report) {
  return report.heading.starts_with("Invalid read of size") ||
         report.heading.starts_with("Invalid write of size");
}

bool is_bad_index(const LogEntry& report) { return report.heading.starts_with("Index ("); }

Finding invalid_access(std::string_view heading) {
  const std::string_view space = after(heading, " at ", " ");
  const std::string access = fmt::format("{} of {}", after(heading, "Invalid ", " "),
                                         counted(number_in(after(heading, "size ")), "byte"));
  // The top 16 bits of an address number its buffer from 1, so a short address is a null pointer
  // plus an offset.
  if (after(heading, "address 0x").size() <= 8) {
    return meaning(Kind::out_of_bounds, access + " through a null pointer",
                   "The kernel was given a null buffer, as when clCreateBuffer has failed, or the "
                   "pointer was never set.");
  }
  const bool is_buffer = space == "global" || space == "constant";
  return meaning(Kind::out_of_bounds,
                 fmt::format("{} outside every {} of {} memory", access,
                             is_buffer ? "buffer" : "array", space),
                 index_cause);
}

Finding race(std::string_view heading, const Actor& first, const Actor& second) {
  const std::string_view space = after(heading, " at ", " ");
  const bool is_between_groups = first.group != second.group;
  const bool both_write = heading.starts_with("Write");
  std::string message = fmt::format("work-items of {} {} the same {} memory, in no fixed order",
                                    is_between_groups ? "different work-groups" : "one work-group",
                                    both_write ? "write" : "read and write", space);
  if (both_write) {
    return meaning(Kind::race, std::move(message),
                   "The index may not be different for each work-item. If they are meant to share "
                   "the element, let one of them write it, or use an atomic function. Storing the "
                   "same value is a race too.");
  }
  if (is_between_groups) {
    return meaning(
        Kind::race, std::move(message),
        "No barrier orders work-groups. Use an atomic function, write to another buffer, "
        "or split the kernel in two.");
  }
  return meaning(Kind::race, std::move(message),
                 fmt::format("There is no barrier(CLK_{}_MEM_FENCE) between the two accesses. If "
                             "they are one update, such as +=, it needs an atomic function.",
                             space == "local" ? "LOCAL" : "GLOBAL"));
}

Finding divergence(const LogEntry& report) {
  const std::string_view call =
      contains(report.heading, "barrier") ? "barrier" : "asynchronous copy";
  const std::string share = report.field("\tOnly ");
  return meaning(
      Kind::barrier_divergence,
      share.empty()
          ? fmt::format("work-items of one group do not agree on the {} or its arguments", call)
          : fmt::format("only {} of the group's {} work-items reach this {}", number_in(share),
                        number_in(after(share, "out of ")), call),
      "All work-items of a group have to make the same call with the same arguments. Look for a "
      "condition, a loop count or an early return that differs between them.");
}

Finding failed_call(const LogEntry& report) {
  const std::string function = report.field("\tFunction:");
  std::string message = fmt::format("{} failed with {}", function, report.field("\tError:"));
  if (report.details.size() > 2) message += fmt::format(" ({})", trim(report.details[2]));
  const auto is_any = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](auto start) { return function.starts_with(start); });
  };
  if (contains(message, "implement") || contains(message, "not supported")) {
    return meaning(Kind::kernel_failure, message, simulator_cause);
  }
  if (is_any({"clEnqueueNDRangeKernel", "clEnqueueTask", "clSetKernelArg"})) {
    return meaning(Kind::bad_launch, message,
                   "A kernel runs only with each argument set at its right size, and with a "
                   "work-group that fits the device and divides the global size.");
  }
  if (is_any({"clEnqueueRead", "clEnqueueWrite", "clEnqueueCopy", "clEnqueueFill", "clEnqueueMap",
              "clEnqueueUnmap"})) {
    return meaning(Kind::bad_copy, message,
                   "The call did nothing. Check its pointers, the buffer's flags, and that the "
                   "offset and the size lie within the buffer.");
  }
  if (is_any({"clRelease"})) {
    return meaning(Kind::bad_free, message,
                   "The object was never made. Check the status of the call that should have.");
  }
  if (is_any({"clBuildProgram", "clCompileProgram", "clLinkProgram"})) {
    return meaning(Kind::kernel_failure, message,
                   "The kernels were not built. clGetProgramBuildInfo with CL_PROGRAM_BUILD_LOG "
                   "gives the compiler's messages.");
  }
  return meaning(Kind::kernel_failure, message,
                 "The call did nothing, so what depends on it may fail too. Check its arguments.");
}

Finding explain(const LogEntry& report, const std::vector<Actor>& actors) {
  const std::string_view heading = report.heading;
  if (heading == failed_call_heading) return failed_call(report);
  if (is_invalid_access(report)) return invalid_access(heading);
  if (is_bad_index(report)) {
    return meaning(Kind::out_of_bounds,
                   fmt::format("index {} is outside an array of {}", after(heading, "(", ")"),
                               counted(number_in(after(heading, "size (")), "element")),
                   index_cause);
  }
  if (contains(heading, " data race at ")) return race(heading, actors.front(), actors.back());
  if (heading.starts_with("Work-group divergence")) return divergence(report);
  if (heading.starts_with(fatal_heading)) {
    const bool is_own_fault = report.reason.starts_with("Encountered ");
    return meaning(Kind::kernel_failure,
                   fmt::format("the kernel could not be run to its end ({})", report.reason),
                   is_own_fault ? "It reached a trap, or code that must never run, such as the end "
                                  "of a function that has to return a value."
                                : simulator_cause);
  }
  for (const KnownReport& known : known_reports) {
    if (heading.starts_with(known.heading))
      return meaning(known.kind, std::string(known.message), known.cause);
  }
  return meaning(Kind::kernel_failure, fmt::format("a report from Oclgrind: {}", heading),
                 "Ferry does not know this report. Run the program under oclgrind to see it all.");
}

std::string kernel_of(const LogEntry& report) {
  if (!report.details.empty() && report.details[0].starts_with("When "))
    return std::string(after(report.details[0], "'", "'"));
  return report.field("\tKernel:");
}

/// Returns a key that is the same for all repeats of one fault.
std::string identity_of(const LogEntry& report, const Finding& finding,
                        const std::vector<Actor>& actors) {
  std::vector<std::string> places;
  for (const Actor& actor : actors) {
    places.push_back(
        fmt::format("{}:{}:{}", actor.quoted.file, actor.quoted.line, actor.quoted.text));
  }
  std::ranges::sort(places);  // Either side of a race may come first.
  std::string_view detail = actors.size() == 1 ? actors.front().action : "";
  if (finding.kind == Kind::kernel_failure || report.heading == failed_call_heading)
    detail = finding.message;
  // The sizes in a failed call may change from one call to the next.
  if (report.heading == failed_call_heading) detail = detail.substr(0, detail.find(" ("));
  return fmt::format("{}\n{}\n{}\n{}", static_cast<int>(finding.kind), kernel_of(report), detail,
                     join(places, "\n"));
}

class Findings {
 public:
  explicit Findings(const std::vector<SourceFile>& sources) : sources_(sources) {}

  void add(const LogEntry& report) {
    if (report.is_limit()) return note_limit(report);
    const std::vector<Actor> actors = actors_in(report.details);
    Finding finding = explain(report, actors);
    const std::string kernel = kernel_of(report);
    // Oclgrind treats the result of an out-of-bounds read as uninitialised wherever it goes, so
    // these reports would only repeat that fault.
    if (finding.kind == Kind::uninitialized_read && with_stray_reads_.contains(kernel)) return;
    if (finding.kind == Kind::out_of_bounds && actors.front().action != "write" &&
        (is_invalid_access(report) || is_bad_index(report))) {
      with_stray_reads_.insert(kernel);
    }

    const auto [known, is_new] =
        positions_.emplace(identity_of(report, finding, actors), findings_.size());
    if (!is_new) {
      ++findings_[known->second].count;
      return;
    }
    finding.party = party_of(actors.front(), kernel);
    if (report.heading == failed_call_heading) finding.party.action = report.field("\tFunction:");
    if (actors.size() > 1) finding.other = party_of(actors.back(), kernel);
    findings_.push_back(std::move(finding));
  }

  Report take() { return {.findings = std::move(findings_), .doubt = doubt_}; }

 private:
  Party party_of(const Actor& actor, const std::string& kernel) const {
    return {find_kernel_line(actor.quoted, kernel, sources_), std::string(actor.action), kernel,
            actor.group, actor.item};
  }

  void note_limit(const LogEntry& report) {
    doubt_ = fmt::format("Oclgrind fell silent after {} reports",
                         number_in(after(report.heading, ": ")));
  }

  const std::vector<SourceFile>& sources_;
  std::vector<Finding> findings_;
  std::map<std::string, std::size_t> positions_;
  std::set<std::string> with_stray_reads_;
  std::string doubt_;
};

}  // namespace
}  // namespace ferry::check::oclgrind

namespace ferry::check {

Report read_oclgrind_log(std::string_view log, const std::vector<SourceFile>& sources) {
  using namespace oclgrind;
  const Log parts(log);
  const std::vector<LogEntry>& reports = parts.reports();
  Findings findings(sources);
  for (std::size_t at = 0; at < reports.size(); ++at) {
    // An access beyond an array of fixed size is reported twice, and the second time says more.
    const bool is_said_again = is_invalid_access(reports[at]) && at + 1 < reports.size() &&
                               is_bad_index(reports[at + 1]) &&
                               std::ranges::equal(reports[at].details, reports[at + 1].details);
    if (!is_said_again) findings.add(reports[at]);
  }
  return findings.take();
}

std::string without_oclgrind_reports(std::string_view log) { return oclgrind::Log(log).rest(); }

}  // namespace ferry::check
