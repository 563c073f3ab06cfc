#pragma once

#include <string>
#include <vector>

#include "launch/values.hpp"

// Binds NAME=VALUE arguments to a kernel's parameters. Every refusal gives the signature and the
// fix.
namespace ferry::launch {

struct Assignment {
  std::string name;
  std::string text;
};

/// Refuses a word that is no NAME=VALUE, a name that no signature has, and one that is repeated.
std::vector<Assignment> parse_assignments(const std::vector<std::string>& words,
                                          const backend::Signature& signature,
                                          const backend::Signature* reference = nullptr);

std::size_t position_of(const backend::Signature& signature, const std::string& name);

/// Returns one value for each parameter, in order.
std::vector<LaunchValue> bind_values(const backend::Signature& signature,
                                     const std::vector<Assignment>& assignments,
                                     std::uint64_t seed);

struct ReferenceBinding {
  std::vector<LaunchValue> values;
  /// For each parameter of the kernel under test, the position of the reference's parameter that
  /// shares its value.
  std::vector<std::optional<std::size_t>> counterparts;
};

/// Binds the reference's parameters by name if all of its names are given, and otherwise by
/// position.
ReferenceBinding bind_reference(const backend::Signature& reference,
                                const backend::Signature& signature,
                                const std::vector<LaunchValue>& values,
                                const std::vector<Assignment>& assignments, std::uint64_t seed);

}  // namespace ferry::launch
