#pragma once

#include "compiler/passes/passes.hpp"

// The passes that make a checked build, in the order in which frontend/pipeline.cpp runs them among
// the others. In a plain build, only `observe` has anything to do.
namespace ferry::compiler {

// These run on the IR as clang made it.
Pass mark_unset_locals;
Pass mark_subscripts;
// These run once mem2reg has promoted scalar variables.
Pass settle_reads;
Pass observe;
Pass mark_narrow_atomics;
Pass keep_dangling_returns;
// These run once calls are inlined.
Pass check_subscripts;
Pass probe_reads;
// These run once local variables are split and products fused. settle_reads runs again before them.
Pass classify_accesses;
Pass track_locals;
Pass follow_taints;
// This runs before track_positions.
Pass finish_hooks;

}  // namespace ferry::compiler
