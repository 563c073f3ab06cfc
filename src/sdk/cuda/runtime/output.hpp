#pragma once

#include <string_view>

// What kernels print. A GPU's driver passes that on once the kernel has run, and never at exit.
namespace ferry::cudart {

/// Writes it now, unless the program is checked. That runs its kernels as they are launched, sooner
/// than a GPU would, so their output is held until flush_output().
void print_from_kernel(std::string_view text);
/// The host has waited for the device.
void flush_output();

/// The program is ending, so nothing more will appear.
void withhold_output();
void explain_withheld_output();

}  // namespace ferry::cudart
