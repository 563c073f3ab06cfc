#pragma once

#include <cstdint>

#include "compiler/passes/ir.hpp"
#include "executor/abi.hpp"

// What an instruction of a kernel means to the other lanes of its warp.
namespace ferry::compiler {

using ferry_sim::warp_lanes;

/// The functions of <ferry_sim/intrinsics.h> in which a thread waits for others.
enum class Collective {
  none,
  // Among warps.
  barrier,
  count_votes,
  grid_barrier,
  shuffle_warps,
  // Among the lanes that control flow brings together.
  converge,
  // Among the lanes that the first argument names.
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

/// Whether one call or fence does for all the lanes that come to it, and gives them one result.
bool is_once_for_a_warp(const Instruction& instruction);

/// Whether it gives equal results for equal operands, and writes nothing.
bool is_function_of_operands(const Instruction& instruction);

/// Local and shared memory are one operating-system thread's, and have a margin on each side. So a
/// vector may read all its lanes there, and write back those that it does not mean to change.
enum class Place { local, shared, anywhere };
Place place_of(const Value& address);

/// Whether it reads the x of blockDim, or of another such variable.
bool is_read_of(StringRef variable, const LoadInst& load);

/// Whether `is_found` holds for the value or for one that it depends on, by instructions that
/// `pass`.
bool has_source(const Value& value, function_ref<bool(const Instruction&)> passes,
                function_ref<bool(const Value&)> is_found);

/// 0 if that is known only when the code runs.
std::uint64_t bytes_of(const AllocaInst& variable);

/// Null unless it is a load, a store or an atomic.
Value* address_of(const Instruction& instruction);

/// Whether it is an atomic or a volatile access, and to memory that another thread may use.
bool communicates(const Instruction& instruction);

}  // namespace ferry::compiler
