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

/// Removes the definition of each variable for which `address_of` gives an address, and makes the
/// code use that address. Returns nothing if no variable has one.
std::optional<std::string> with_variables_at(std::string_view ptx, const AddressOf& address_of);

/// Lowers the minor number in the PTX's .version directive by one. Returns false if it is already
/// 0.
bool lower_version(std::string& ptx);

}  // namespace ferry::backend::cuda
