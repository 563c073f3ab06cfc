#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

// The driver cannot link a new module against one that is loaded. So for two modules to share a
// __device__ variable, the later one's PTX is given the address of the earlier one's.
namespace ferry::backend::cuda {

/// Whether the PTX defines a variable of the user's in global memory.
bool has_variables(std::string_view ptx);

/// Gives a variable's address, or nothing if the module should keep its own.
using AddressOf = std::function<std::optional<std::uint64_t>(const std::string& symbol)>;

/// Drops the definition of each variable that has an address, and has its users take that.
/// Nothing if none has.
std::optional<std::string> with_variables_at(std::string_view ptx, const AddressOf& address_of);

/// Claims the next older version of PTX. False if that would be of another major release.
bool lower_version(std::string& ptx);

}  // namespace ferry::backend::cuda
