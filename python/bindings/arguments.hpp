#pragma once

#include <fmt/core.h>

#include <ferry/error.hpp>
#include <ferry/grid.hpp>
#include <string>
#include <vector>

#include "bindings/array.hpp"
#include "launch/named_kernel.hpp"
#include "launch/values.hpp"

// From Python's objects to a kernel's parameters.
namespace ferry::python {

/// What ferry.Kernel has.
struct KernelState {
  KernelState(OpenDevice& on, launch::NamedKernel kernel);

  OpenDevice* device;
  launch::NamedKernel named;
  std::vector<launch::Lanes> lanes;  ///< Of each parameter.
};

/// ferry.shared(count)
struct SharedCount {
  std::size_t count;
};

/// Refuses another number of arguments than the kernel has parameters.
void require_count(const KernelState& kernel, std::size_t arguments);

/// Calls `bind`, and names the argument if that refuses it.
void with_argument_named(const KernelState& kernel, std::size_t position, const auto& bind) {
  try {
    bind();
  } catch (const Error& error) {
    const backend::Signature& signature = kernel.named.signature;
    Error::Details details = error.details();
    details.problem = fmt::format("{}: argument {} ({}): {}", to_string(signature), position + 1,
                                  to_string(signature.parameters[position]), details.problem);
    throw Error(details);
  }
}

/// The bytes that a parameter gets by value.
std::string value_for(const backend::Parameter& parameter, const launch::Lanes& lanes,
                      nb::handle argument);
/// Refuses an array whose elements are not what the pointer leads to. Returns those.
detail::ElementType elements_for(const backend::Parameter& parameter, const launch::Lanes& lanes,
                                 const Array& array);
/// Refuses a struct, or an `array` of them, whose numbers lie elsewhere than the kernel's do. Call
/// it once the sizes are known to agree.
void require_same_members(const KernelState& kernel, std::size_t position, nb::handle argument,
                          const Array* array = nullptr);
std::size_t shared_count_of(nb::handle argument);

/// The keywords of a launch. Each may be None.
Grid grid_of(const KernelState& kernel, nb::handle grid, nb::handle threads, nb::handle block,
             nb::handle shared);

}  // namespace ferry::python
