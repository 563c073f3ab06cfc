#pragma once

#include <string_view>

// What kernels print. A GPU's driver passes that on once the kernel has run, and never at exit.
namespace ferry::cudart {

/// Writes the text at once, unless the program is checked. A checked program runs its kernels as
/// they are launched, sooner than a GPU would, so their output is held until flush_output().
void print_from_kernel(std::string_view text);
/// Writes the output that is held. Call this when the host has waited for the device.
void flush_output();

/// Holds back all further output, because the program is ending.
void withhold_output();
void explain_withheld_output();

}  // namespace ferry::cudart
