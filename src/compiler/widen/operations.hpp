#pragma once

#include <cstdint>

#include "compiler/passes/ir.hpp"
#include "executor/abi.hpp"

// Classifies a kernel's instructions by how they involve the other lanes of a warp.
namespace ferry::compiler {

using ferry_sim::warp_lanes;

/// The functions of <ferry_sim/intrinsics.h> in which a thread waits for others.
enum class Collective {
  none,
  // These wait for other warps.
  barrier,
  count_votes,
  grid_barrier,
  shuffle_warps,
  // This waits for the lanes that control flow brings together.
  converge,
  // These wait for the lanes that the first argument names.
  sync_lanes,
  shuffle,
  ballot,
  match,
  reduce,
};

Collective collective_of(const Value& value);
inline bool is_among_warps(Collective kind) {
  return kind != Collective::none && kind < Collective::converge;
}
inline bool names_lanes(Collective kind) { return kind > Collective::converge; }

/// Returns whether the call or fence can be made once for all active lanes, with one result for
/// all.
bool is_once_for_a_warp(const Instruction& instruction);

/// Returns whether the instruction gives equal results for equal operands, and writes nothing.
bool is_function_of_operands(const Instruction& instruction);

/// The kind of memory that an address is in. Local and shared memory belong to one operating-system
/// thread, and have a margin on each side. So a vector access there may read its inactive lanes
/// too, and write them back unchanged.
enum class Place { local, shared, anywhere };
Place place_of(const Value& address);

/// Returns whether the load reads the x of the built-in `variable`, such as "blockDim".
bool is_read_of(StringRef variable, const LoadInst& load);

/// Returns whether `is_found` holds for the value or for one that it is computed from. The search
/// follows the operands only of instructions for which `passes` is true.
bool has_source(const Value& value, function_ref<bool(const Instruction&)> passes,
                function_ref<bool(const Value&)> is_found);

/// Returns the variable's size, or 0 if that is known only at run time.
std::uint64_t bytes_of(const AllocaInst& variable);

/// Returns the address of a load, a store or an atomic, and null for any other instruction.
Value* address_of(const Instruction& instruction);

/// Whether it is an atomic or a volatile access, and to memory that another thread may use.
bool communicates(const Instruction& instruction);

}  // namespace ferry::compiler
