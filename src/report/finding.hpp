#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::check {

enum class Severity { error, warning, advice };

/// Each has a name and a severity in finding.cpp.
enum class Kind {
  out_of_bounds,
  misaligned,
  use_after_free,
  bad_free,
  host_pointer_on_device,
  device_pointer_on_host,
  uninitialized_read,
  unwritten_output,
  race,
  barrier_divergence,
  bad_launch,
  bad_copy,
  bad_call,
  kernel_failure,
  time_limit,
  leak,
  implicit_warp_sync,
  missing_init,
  unchecked_kernel,
  not_finite,
  out_of_range_cast,
  aliasing,
  unset_upload,
  // Races that are only warnings. Reports call them "race" too, and add the name of the idiom.
  same_value_stores,
  missing_acquire,
  uncoalesced,
  bank_conflict,
};

/// "out-of-bounds"
std::string_view name_of(Kind kind);
/// Returns the idiom's name for a race that is only a warning, and an empty string for other kinds.
std::string_view idiom_of(Kind kind);
std::string_view name_of(Severity severity);
Severity severity_of(Kind kind);
/// Looks a kind up by its name, or by the name of its idiom.
std::optional<Kind> kind_named(std::string_view name);
std::vector<std::string> all_kind_names();

/// A line of the user's source. The file is empty if it is not known.
struct Place {
  std::string file{};
  unsigned line = 0;
  std::string source{};
};

/// "file:line", for a terminal.
std::string name_of(const Place& place);

using Coordinates = std::array<unsigned, 3>;

/// Who did what, and where. For the host, `kernel` is empty.
struct Party {
  Place place{};
  std::string action{};  ///< "read", "write", "atomic", "barrier", or a function of the runtime.
  std::string kernel{};
  std::optional<Coordinates> block{};
  std::optional<Coordinates> thread{};
  std::vector<Place> callers{};  ///< The innermost first, up to the kernel's line.
};

struct Storage {
  std::string name;   ///< The variable, or a parameter that pointed to it. It may be empty.
  std::string space;  ///< "device", "shared", "managed", "pinned" and so on.
  std::uint64_t bytes = 0;
  Place made{};
};

struct Finding {
  Kind kind;
  Party party{};
  std::string message{};  ///< What happened.
  std::string cause{};    ///< The usual reason for it, and the fix.
  std::optional<Party> other{};
  std::optional<Storage> allocation{};
  std::uint64_t count = 1;
  std::vector<std::string> map{};  ///< Lines of text, the legend first.
  std::vector<std::pair<std::string, std::uint64_t>> figures{};  ///< The message's numbers.
};

/// The cost to a GPU's memory of one line's reads or writes.
struct Traffic {
  Place place;
  std::string kernel;
  std::string space;   ///< "global", counted in sectors, or "shared", in passes through the banks.
  std::string action;  ///< "read" or "write".
  std::uint64_t requests = 0;
  std::uint64_t used = 0;
  std::uint64_t ideal = 0;
};

/// Returns a key that is equal for findings that are repeats of one another.
std::string identity_of(const Finding& finding);

/// A check that was not made, or was made for only part of the run.
struct Skipped {
  std::string check;   ///< A kind of finding, or "all".
  std::string reason;  ///< Follows "not looked for", as in "after a call of sincos".

  bool operator==(const Skipped&) const = default;
};

struct Report {
  std::vector<Finding> findings{};
  std::vector<Traffic> traffic{};
  std::uint64_t suppressed = 0;
  bool ran_out_of_time = false;
  std::vector<Skipped> skipped{};
  std::string doubt{};  ///< Why findings may be missing. Empty if none can be.

  std::size_t count(Severity severity) const;
  /// Whether it has nothing at all to tell.
  bool is_blank() const;
  void skip(std::string check, std::string reason);
  /// Adds what another process has found. The errors stay first.
  void merge(Report other);
};

constexpr std::size_t most_findings_shown = 20;

/// Formats a finding for a terminal. The text ends with a newline.
std::string to_string(const Finding& finding);
/// Returns a phrase such as "race not looked for in kernel scan".
std::string to_string(const Skipped& skipped);
/// One line, for the moment at which it is found. An editor does not take it for a second error.
std::string announcement_of(const Finding& finding);
/// `remark` goes at the end of the summary.
std::string to_string(const Report& report, std::string_view remark = {});

}  // namespace ferry::check
