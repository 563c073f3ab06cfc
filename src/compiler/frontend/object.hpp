#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>

// The end of a compilation: from IR to an object file. These functions throw a Refusal on failure.
namespace ferry::compiler {

/// An empty `processor` means the highest of Ferry's instruction levels that this machine supports.
std::unique_ptr<llvm::TargetMachine> make_target(const std::string& triple, std::string processor,
                                                 bool optimizes);

/// `other` may belong to another LLVM context.
void link_into(llvm::Module& module, const llvm::Module& other);

/// Puts the bytes of a file into the section that the checker quotes lines from.
void embed_sources(llvm::Module& module, const std::string& path);

/// Whether the assembler will read a file for the module, by .incbin or .include.
bool has_assembler_includes(const llvm::Module& module);

void write_object(llvm::Module& module, llvm::TargetMachine& target, const std::string& path);

}  // namespace ferry::compiler
