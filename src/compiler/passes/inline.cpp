// inline_calls and split_locals turn calls and local variables into plain values, as a GPU's
// compiler does, with no change to the control flow. Later passes then see a product and its sum
// together though each was in an operator of its own. The choices are the same in a checked build,
// so its results are too.
//
//   %p = call float @times(float %a, float %b)    %p = fmul contract float %a, %b
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/passes/hooks.hpp"

namespace ferry::compiler {
namespace {

/// A function of more instructions is inlined only if it is always_inline or has one caller.
constexpr std::size_t small_function = 400;
/// Past this, the time to optimise a function grows faster than inlining pays.
constexpr std::size_t huge_function = 20'000;

std::size_t size_of(Function& function) {
  return static_cast<std::size_t>(count_if(instructions(function), [](const Instruction& each) {
    return !is_hook(each) && !is_declaration_fill(each);
  }));
}

/// `sizes` has the functions that may be inlined: those that are done, and do not call themselves.
void inline_into(Function& caller, const DenseMap<Function*, std::size_t>& sizes,
                 const Settings& settings) {
  std::size_t size = size_of(caller);
  for (CallBase* const site : all<CallBase>(caller)) {
    Function* const callee = site->getCalledFunction();
    const auto known = sizes.find(callee);
    if (known == sizes.end() || site->isNoInline()) continue;
    const bool pays = !settings.keeps_variables() && size < huge_function &&
                      (known->second <= small_function || callee->hasOneUse());
    InlineFunctionInfo unused;
    if ((pays || callee->hasFnAttribute(Attribute::AlwaysInline)) &&
        InlineFunction(*site, unused).isSuccess())
      size += known->second;
  }
}

void inline_bottom_up(Module& module, const Settings& settings) {
  std::vector<std::pair<Function*, bool>> order;
  {
    CallGraph graph(module);
    for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
      for (const CallGraphNode* const node : *component)
        order.emplace_back(node->getFunction(), component.hasCycle());
    }
  }
  DenseMap<Function*, std::size_t> sizes;
  for (const auto& [function, is_recursive] : order) {
    if (!function || function->isDeclaration()) continue;
    inline_into(*function, sizes, settings);
    if (!is_recursive && !function->isInterposable()) sizes[function] = size_of(*function);
  }
}

}  // namespace

void inline_calls(Module& module, const Settings& settings) {
  inline_bottom_up(module, settings);
  run_llvm(module, settings, "globaldce");
}

void split_locals(Module& module, const Settings& settings) {
  if (settings.keeps_variables()) return;
  drop_needless_hooks(module);
  do run_llvm(module, settings, "function(sroa<preserve-cfg>,instsimplify)");
  while (drop_needless_hooks(module));
  // Remove code that a constant argument has made unreachable, so that it takes no shared memory.
  for (Function& function : module) {
    if (!function.isDeclaration()) removeUnreachableBlocks(function);
  }
  run_llvm(module, settings, "function(instsimplify),globaldce");
}

}  // namespace ferry::compiler
