#pragma once

#include "compiler/passes/hooks.hpp"

// Markers are placeholder calls that stand for values until follow_taints removes them. Each has
// one function for each type.
namespace ferry::compiler {

enum class Marker {
  unset,       ///< The value of a variable that has just been declared.
  first_read,  ///< Returns its operand, which may be unset. It keeps the load's line and variable.
  sound,       ///< Returns its operand, with no taint.
};

CallInst* make_marker(IRBuilderBase& builder, Marker marker, Type* type, Value* operand = nullptr);
std::optional<Marker> marker_of(const Value& value);

/// Returns the source name of a local variable, or of the variable that a `first_read` marker
/// reads.
StringRef variable_name(const Value& value);

}  // namespace ferry::compiler
