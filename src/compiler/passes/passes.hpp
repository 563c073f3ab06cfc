#pragma once

#include <llvm/IR/Module.h>

#include <string>

namespace llvm {
class TargetMachine;
}

// The passes that take clang's IR for a GPU to IR for the host. Each has a file, with an example at
// its head, and frontend/pipeline.cpp runs them. A pass that finds a fault in the source throws a
// Refusal.
namespace ferry::compiler {

struct Refusal {
  std::string message;  ///< In a compiler's format, with the file, the line and the column.
};

/// The highest __CUDA_ARCH__ that Thrust, CUB and libcu++ are shown.
constexpr unsigned newest_for_cccl = 890;

struct Settings {
  llvm::TargetMachine* target = nullptr;
  std::string bitcode_folder;
  bool is_checked = false;
  bool is_library_module = false;  ///< The module has only kernels, for the library to load.
  bool is_relocatable = false;     ///< -rdc
  bool is_for_debugger = false;    ///< -G
  bool fuses = true;               ///< -fmad
  bool flushes = false;            ///< -ftz
  bool has_fast_math = false;      ///< What --use_fast_math adds to -fmad and -ftz.
  unsigned architecture = 900;     ///< __CUDA_ARCH__
  /// A checked build also has an unchecked copy of each kernel.
  bool may_leave_kernels_out = false;

  /// Returns whether variables stay in memory and calls stay calls, for a debugger. A checked build
  /// ignores -G here, since its findings depend on the inlined code and must not change with -G.
  bool keeps_variables() const { return is_for_debugger && !is_checked; }
};

using Pass = void(llvm::Module& module, const Settings& settings);

// The device's side, in order.
Pass retarget;
Pass name_symbols;
// lower_ptx, from compiler/ptx/, runs here.
Pass link_libc;
Pass refuse_unresolved;
Pass lower_long_double;
// From here on, the passes of compiler/observe/ run between these.
Pass lower_integers;
Pass inline_calls;
Pass split_locals;
Pass place_refusals;
Pass fuse;
Pass flush_subnormals;
Pass canonicalize_nans;
Pass lower_indices;
Pass list_variables;
Pass place_shared;
// widen, from compiler/widen/, runs here.
Pass lower_atomics;
Pass relax_alignments;
Pass track_positions;
Pass add_entries;
Pass link_threads;

/// Runs on the host's side, before it is optimised.
Pass connect_host;
/// Runs once the two sides have been linked into one module.
Pass hide_local_symbols;

}  // namespace ferry::compiler
