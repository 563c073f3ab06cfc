#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "backends/program.hpp"

// Builds the questions for probe.h and reads its answers. The probe makes the compiler spell out a
// kernel's parameters in a symbol's name.
namespace ferry::backend::cuda {

/// The probe's source, to go before the user's.
std::string probe_source();

/// The name expression whose symbol describes the kernel `name`.
std::string probe_expression(std::string_view name);
std::vector<Parameter> parameters_in(const std::string& symbol);

struct Entry {
  std::string name;  ///< As it would be written in the source.
  std::string symbol;
};

/// The kernels in `ptx`, without the probe's.
std::vector<Entry> find_entries(std::string_view ptx);
/// Lists the kernels that have no signature yet. An overloaded name is ambiguous, so it is left
/// out.
std::vector<std::string> names_to_probe(const std::vector<Entry>& entries,
                                        const std::vector<Signature>& known);

/// Returns the compiler options, which NVRTC and nvcc both accept.
std::vector<std::string> options_for(const Source& source, const std::string& target);

}  // namespace ferry::backend::cuda
