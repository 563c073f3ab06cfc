#pragma once

#include "backends/opencl/context.hpp"

namespace ferry::backend::opencl {

/// Lists the kernels of `program`. Each has the right number of parameters, all still blank.
std::vector<Signature> list_kernels(cl_program program);

/// Fills in the parameters that list_kernels() left blank. `program` must have been built from
/// `source` with its argument info kept.
void read_parameters(const Context& context, const Source& source, cl_program program,
                     std::vector<Signature>& signatures);

}  // namespace ferry::backend::opencl
