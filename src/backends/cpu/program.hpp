#pragma once

#include "backend/backend.hpp"
#include "sim/executor.hpp"

// CUDA C++ becomes a shared object, whose kernels the executor runs.
namespace ferry::backend::cpu {

Binary compile(const Source& source);
std::unique_ptr<Module> load_module(const std::string& code);
std::optional<sim::Fault> run(const Kernel& kernel, const Geometry& geometry,
                              std::span<const Binding> arguments, sim::Machine& machine);

}  // namespace ferry::backend::cpu
