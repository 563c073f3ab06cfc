#pragma once

#include "backends/opencl/context.hpp"

namespace ferry::backend::opencl {

/// The kernels of `program`, with as many blank parameters as each has.
std::vector<Signature> list_kernels(cl_program program);

/// Fills in those parameters. `program` was built from `source`, with its argument info kept.
void read_parameters(const Context& context, const Source& source, cl_program program,
                     std::vector<Signature>& signatures);

}  // namespace ferry::backend::opencl
