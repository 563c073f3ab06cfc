#pragma once

#include <string>

namespace test {

/// A CUDA program with a random kernel for each seed from `first` on. It prints a line with a hash
/// of what each launch wrote. The kernels have no races and nothing undefined, so with -fmad=false
/// there is one right output, which is also a GPU's.
std::string random_program(unsigned first, unsigned count);

}  // namespace test
