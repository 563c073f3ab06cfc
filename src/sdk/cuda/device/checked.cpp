// The hooks that only a checked build calls. To link them is to start the checker.
#include "note.hpp"

using ferry_sim::Access;
using ferry_sim::current;

// In the stand-in runtime. The library gives its modules their monitor itself.
extern "C" [[gnu::weak, gnu::visibility("default")]] ferry_sim::Monitor* ferry_start_checking();

namespace {

[[gnu::constructor(101)]] void start() {
  if (ferry_start_checking) ferry_sim::monitor = ferry_start_checking();
}

thread_local unsigned basic_blocks = 0;

/// UndefinedBehaviorSanitizer's account of an access.
struct TypeMismatch {
  const char* file;
  unsigned line;
  unsigned column;
  const void* type;
  unsigned char log_alignment;
  unsigned char use;
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the compilers choose these names.
extern "C" {

void __sanitizer_cov_trace_pc() {
  if (++basic_blocks % (1 << 16) == 0 && current && current->is_observed)
    current->observe_running(FERRY_SIM_THIS_CALL);
}

void __ubsan_handle_type_mismatch_v1(const TypeMismatch* mismatch, const void* address) {
  if (!current || !current->is_observed) return;
  constexpr unsigned char store = 1;
  const std::size_t alignment = std::size_t{1} << mismatch->log_alignment;
  current->observe({.address = address,
                    .bytes = alignment,
                    .kind = mismatch->use == store ? Access::Kind::write : Access::Kind::read,
                    .call = FERRY_SIM_THIS_CALL,
                    .alignment = alignment});
}

void __ubsan_handle_alignment_assumption() {}
}
// NOLINTEND(readability-identifier-naming)
