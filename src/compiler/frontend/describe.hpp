#pragma once

namespace clang {
class CodeGenerator;
}
namespace llvm {
class Module;
}

namespace ferry::compiler {

/// Attaches to the module's kernels and variables what passes/declarations.hpp lists. The device's
/// code that the user has not written, as in a system header, loses its lines, and so counts as
/// part of the line that calls it.
void describe_declarations(llvm::Module& module, clang::CodeGenerator& generator);

/// For a module of the host's side.
bool uses_device_functions(const llvm::Module& module, clang::CodeGenerator& generator);

}  // namespace ferry::compiler
