#include "compiler/frontend/pipeline.hpp"

#include <llvm/Target/TargetMachine.h>

#include <array>

#include "compiler/observe/observe.hpp"
#include "compiler/observe/unchecked.hpp"
#include "compiler/passes/ir.hpp"
#include "compiler/ptx/ptx.hpp"
#include "compiler/widen/widen.hpp"

namespace ferry::compiler {
namespace {

struct NamedPass {
  StringRef name;
  Pass* run;
};

/// Runs mem2reg, which promotes only variables whose addresses never escape. So the checker loses
/// no access that it needs to see.
void promote_scalars(Module& module, const Settings& settings) {
  if (!settings.keeps_variables()) run_llvm(module, settings, "function(mem2reg)");
}

void optimize(Module& module, const Settings& settings) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr("target-cpu", settings.target->getTargetCPU());
    function.addFnAttr("target-features", settings.target->getTargetFeatureString());
    // Findings and debuggers need unwind tables, and stack probes keep a large local array from
    // jumping over the stack's guard.
    function.setUWTableKind(UWTableKind::Async);
    function.addFnAttr("probe-stack", "inline-asm");
  }
  const bool is_plain = !settings.is_checked && !settings.is_for_debugger;
  run_llvm(module, settings, is_plain ? "default<O2>" : "always-inline,globaldce");
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FERRY_NAMED(pass) \
  NamedPass { #pass, pass }

const std::array first_passes{
    FERRY_NAMED(retarget),  FERRY_NAMED(name_symbols),      FERRY_NAMED(lower_ptx),
    FERRY_NAMED(link_libc), FERRY_NAMED(refuse_unresolved),
};

/// compile_both_forms() runs these twice: with checks, and on an unchecked copy of the module.
const std::array later_passes{
    FERRY_NAMED(mark_unset_locals),
    FERRY_NAMED(mark_subscripts),
    FERRY_NAMED(promote_scalars),
    FERRY_NAMED(settle_reads),
    FERRY_NAMED(lower_long_double),
    FERRY_NAMED(observe),
    FERRY_NAMED(mark_narrow_atomics),
    FERRY_NAMED(keep_dangling_returns),
    FERRY_NAMED(lower_integers),
    FERRY_NAMED(inline_calls),
    FERRY_NAMED(check_subscripts),
    FERRY_NAMED(probe_reads),
    FERRY_NAMED(split_locals),
    FERRY_NAMED(settle_reads),
    FERRY_NAMED(place_refusals),
    FERRY_NAMED(fuse),
    FERRY_NAMED(classify_accesses),
    FERRY_NAMED(track_locals),
    FERRY_NAMED(follow_taints),
    FERRY_NAMED(flush_subnormals),
    FERRY_NAMED(canonicalize_nans),
    FERRY_NAMED(lower_indices),
    FERRY_NAMED(list_variables),
    FERRY_NAMED(place_shared),
    FERRY_NAMED(widen),
    FERRY_NAMED(lower_atomics),
    FERRY_NAMED(finish_hooks),
    FERRY_NAMED(relax_alignments),
    FERRY_NAMED(track_positions),
    FERRY_NAMED(add_entries),
    FERRY_NAMED(link_threads),
    FERRY_NAMED(optimize),
    FERRY_NAMED(take_turns),
};

const std::array other_passes{FERRY_NAMED(connect_host), FERRY_NAMED(hide_local_symbols)};

}  // namespace

void compile_device_side(Module& module, const Settings& settings) {
  const auto finish = [](Module& form, const Settings& chosen) {
    for (const NamedPass& pass : later_passes) pass.run(form, chosen);
  };
  for (const NamedPass& pass : first_passes) pass.run(module, settings);
  settings.may_leave_kernels_out ? compile_both_forms(module, settings, finish)
                                 : finish(module, settings);
}

Pass* pass_named(StringRef name) {
  for (const NamedPass& pass : concat<const NamedPass>(first_passes, later_passes, other_passes)) {
    if (pass.name == name) return pass.run;
  }
  return nullptr;
}

}  // namespace ferry::compiler
