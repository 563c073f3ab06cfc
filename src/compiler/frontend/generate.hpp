#pragma once

#include <llvm/IR/Module.h>

#include "compiler/frontend/side.hpp"

namespace ferry::compiler {

/// One side of a source, as clang gives it before any optimisation.
struct Generated {
  std::unique_ptr<Clang> clang;
  std::unique_ptr<llvm::Module> module;  ///< Null if the source has errors.
  std::string inputs;                    ///< The dependencies, in the format of inputs.hpp.
};

/// Compiles one side to IR, and retries more leniently if it fails. `on_large` goes to
/// watch_size().
Generated generate(Side side, const std::vector<std::string>& arguments, llvm::LLVMContext& context,
                   const std::function<void()>& on_large);

/// Parses a header as generate() would, and writes the result to `file`. It gives no module.
Generated precompile(Side side, const std::vector<std::string>& arguments, const std::string& file);

/// Runs what clang itself would run on the host's side, with any sanitizer that the flags ask for.
void optimize_host_side(Generated& host);

}  // namespace ferry::compiler
