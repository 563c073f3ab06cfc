#include "sdk/cuda/runtime/unsupported.hpp"

#include <unistd.h>

#include <cstdio>

#include "check/symbols/sites.hpp"
#include "core/unicode.hpp"
#include "sdk/cuda/runtime/checked_process.hpp"
#include "sdk/cuda/runtime/embedded.hpp"
#include "sdk/journal/journal.hpp"

namespace ferry::cudart {

void end_as_unsupported(std::string_view message) {
  constexpr int status_of_not_done = 2;
  if (embedded()) {
    const Error error({.kind = Error::Kind::unsupported, .problem = std::string(message)});
    embedded()->note_failure(error);
    throw Error(error);
  }
  std::fflush(nullptr);
  sdk::Journal* const journal = sdk::journal();
  // `ferry run` and `ferry check` print the message themselves.
  if (journal && journal->is_read_by_command()) {
    sdk::set_text(journal->unsupported, message);
  } else {
    fmt::print(stderr, "ferry: {}\n", printable(message));
  }
  _exit(report_unsupported().value_or(status_of_not_done));
}

void refuse_call(std::string_view feature, std::string_view name) {
  check::Sites sites;
  const check::Site site = sites.of(check::Stack::capture());
  end_as_unsupported(fmt::format("{}Ferry cannot run {} on the CPU ({})",
                                 site == check::nowhere ? "" : name_of(sites.place(site)) + ": ",
                                 feature, name));
}

}  // namespace ferry::cudart
