#pragma once

#include "backends/opencl/context.hpp"

namespace ferry::backend::opencl {

std::unique_ptr<Queue> create_queue(const Context& context);
std::unique_ptr<Queue> borrow_queue(const Context& context, cl_command_queue queue);

}  // namespace ferry::backend::opencl
