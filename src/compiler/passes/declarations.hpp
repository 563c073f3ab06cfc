#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>

#include <optional>
#include <string>
#include <vector>

#include "executor/abi.hpp"

// Facts about kernels and variables that the source has and the IR lacks. The front end attaches
// them as metadata, so each pass needs only the module.
namespace ferry::compiler {

using Space = ferry_sim::Variable::Space;

/// The compiler's form of ferry_sim::Element.
struct ElementFacts {
  std::string type{};
  std::uint64_t bytes = 0;
  std::uint64_t alignment = 1;
  ferry_sim::Element::Kind kind{};
  bool is_const = false;
  bool is_scalar = false;
};

struct ParameterFacts {
  std::string name;
  std::uint64_t bytes;
  std::uint64_t alignment;
  ferry_sim::Parameter::Role role;
  ElementFacts element;
  bool is_restricted;
};

struct VariableFacts {
  std::string name;
  Space space;
  ElementFacts element;
  std::string file;
  unsigned line;
};

void mark_kernel(llvm::Function& function, const std::vector<ParameterFacts>& parameters);
bool is_kernel(const llvm::Function& function);
std::vector<ParameterFacts> parameters_of(const llvm::Function& kernel);

void mark_variable(llvm::GlobalVariable& variable, const VariableFacts& facts);
/// Returns nullopt unless the source declares the variable for the device.
std::optional<VariableFacts> facts_of(const llvm::GlobalVariable& variable);
bool is_shared(const llvm::GlobalVariable& variable);

/// The attribute of a function that a system header declares.
constexpr const char* from_system_header = "ferry-system";
/// The further attribute of a function that a header of Thrust, CUB or libcu++ declares.
constexpr const char* from_cccl = "ferry-cccl";
/// A kernel's attribute, if its __cluster_dims__ has several blocks.
constexpr const char* needs_clusters = "ferry-clusters";

}  // namespace ferry::compiler
