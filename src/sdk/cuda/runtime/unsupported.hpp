#pragma once

#include <string_view>

namespace ferry::cudart {

/// Ends the process, which has reached a feature that Ferry lacks. Returning an error would let a
/// program that ignores it continue and print a wrong result. An embedded runtime throws instead.
[[noreturn]] void end_as_unsupported(std::string_view message);

/// Calls end_as_unsupported() for a function that the host has called, and names the line of that
/// call.
[[noreturn]] void refuse_call(std::string_view feature, std::string_view name);

}  // namespace ferry::cudart
