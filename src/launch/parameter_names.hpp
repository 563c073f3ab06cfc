#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/tokens.hpp"
#include "source/unit.hpp"

namespace ferry::launch {

using source::Tokens;

/// The tokens [first, last).
struct Range {
  std::size_t first = 0;
  std::size_t last = 0;

  bool holds(std::size_t index) const { return first <= index && index < last; }
};

struct KernelDefinition {
  std::string_view name;
  Range parameters;
  Range body;
};

/// Finds the kernel definitions in CUDA C++ or OpenCL C.
std::vector<KernelDefinition> find_kernels(const Tokens& tokens);
/// "scale" for "image::scale<float>".
std::string unqualified(std::string_view kernel);

using Names = std::vector<std::string>;

Names names_of(const Tokens& tokens, const KernelDefinition& kernel);

/// Finds the names of a CUDA C++ kernel's `count` parameters, which NVRTC and nvcc do not report.
/// An unnamed parameter gets an empty string. Returns nothing if the source has no such definition,
/// or several that disagree.
std::optional<Names> parameter_names(const source::Unit& unit, std::string_view kernel,
                                     std::size_t count);

}  // namespace ferry::launch
