#pragma once

#include <string_view>

namespace ferry::cudart {

/// Ends the process, which has come to something that Ferry lacks. To return an error would let a
/// program that ignores it go on, and print a wrong result. An embedded runtime throws instead.
[[noreturn]] void end_as_unsupported(std::string_view message);

/// The same, for a function that the host has called. This finds the line.
[[noreturn]] void refuse_call(std::string_view feature, std::string_view name);

}  // namespace ferry::cudart
