#pragma once

#include "backends/cpu/memory.hpp"
#include "compiler/translation.hpp"

// Kernels in CUDA C++, as a shared object that Ferry's compiler makes.
namespace ferry::backend::cpu {

Binary compile(const Source& source, compiler::Build build);
std::string digest_preprocessed(const Source& source, compiler::Build build);
/// A checked build needs its `checker` in order to run.
std::unique_ptr<Module> load_module(const std::string& code, check::Checker* checker,
                                    Modules earlier);
/// Runs the kernel, and returns a description of its fault, if it has one.
std::optional<std::string> run(const Kernel& kernel, const Geometry& geometry,
                               std::span<const Binding> arguments, Space& space,
                               check::StreamId stream);

}  // namespace ferry::backend::cpu
