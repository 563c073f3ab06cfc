#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ferry::compiler {

/// A whole program registers its variables with the runtime, and a module lists its kernels.
enum class Product { program, module };

/// A checked build keeps its variables apart, and tells the checker of all that it does.
enum class Build { plain, checked };

struct Rewritten {
  std::string text;
  /// Without qualifiers or template arguments.
  std::vector<std::string> kernel_names;
  /// Whether device code may use volatile, and so needs the hooks that keep a warp in step.
  bool uses_volatile = false;
  /// "file:line" of each asm statement in device code.
  std::vector<std::string> assembly_places;
};

/// Turns preprocessed CUDA C++ into C++, line for line. <ferry_sim/launch.h> shows into
/// what. Anything malformed is left for the compiler to complain of.
Rewritten rewrite(std::string_view preprocessed, Product product, Build build = Build::plain);

}  // namespace ferry::compiler
