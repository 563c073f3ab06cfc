#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/element.hpp"

// What goes into a device's compiler, and what comes out.
namespace ferry::backend {

struct Source {
  std::string name;
  std::string text;
  std::vector<std::string> include_dirs{};
  std::vector<std::string> flags{};
  /// Kernels that are compiled only when asked for by name, such as the instances of a template.
  std::vector<std::string> requests{};
};

struct Parameter {
  enum class Role { value, buffer, shared, unsupported };

  Role role = Role::value;
  std::string name{};       ///< Empty if the compiler does not tell.
  std::string type_name{};  ///< The type of the value, or of the elements pointed to.
  /// The same type, as a kind and a size. The size is 0 for void and for incomplete types.
  ElementType type{};
  std::size_t alignment = 1;
  bool is_const = false;
};

struct Signature {
  std::string name;    ///< As in the source.
  std::string symbol;  ///< As in the binary.
  std::vector<Parameter> parameters{};
};

struct Binary {
  std::string code;
  std::string log;
  std::vector<Signature> kernels;
  /// If the compiler finds headers by itself, this holds what Device::digest_preprocessed gave for
  /// this build, so that a cached binary can be checked against today's headers.
  std::string preprocessed{};
  /// On CUDA, the PTX of a module that has both a requested kernel and a __device__ variable. It is
  /// patched on loading to share the variable with an earlier module.
  std::string assembly{};
  /// False if the build had inputs that neither the cache key nor `preprocessed` covers.
  bool may_be_cached = true;
};

/// "const float* a"
std::string to_string(const Parameter& parameter);
/// "add(const float* a, int n)"
std::string to_string(const Signature& signature);

/// A type that CUDA C++, OpenCL C or <ferry/kernel.h> has built in: a number, or a vector of them.
struct BuiltInType {
  ElementType lane;  ///< For half and bfloat16, which C++20 lacks, this is uint16.
  std::size_t lanes = 1;
  bool is_number = false;
};

std::optional<BuiltInType> built_in_type(std::string_view name);

}  // namespace ferry::backend
