#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/outline.hpp"
#include "source/unit.hpp"

namespace ferry::compiler {

struct KernelDefinition {
  std::string_view name;
  Range parameters;
  Range body;
};

/// Of CUDA C++ or OpenCL C.
std::vector<KernelDefinition> find_kernels(const Tokens& tokens);
/// "scale" for "image::scale<float>".
std::string unqualified(std::string_view kernel);

using Names = std::vector<std::string>;

Names names_of(const Tokens& tokens, const KernelDefinition& kernel);

/// The names of a CUDA C++ kernel's `count` parameters, which its compilers do not tell. One that
/// has none is empty. Nothing if the source has no such definition, or several that disagree.
std::optional<Names> parameter_names(const source::Unit& unit, std::string_view kernel,
                                     std::size_t count);

}  // namespace ferry::compiler
