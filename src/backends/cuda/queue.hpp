#pragma once

#include "backends/cuda/context.hpp"

namespace ferry::backend::cuda {

std::unique_ptr<Queue> create_queue(const Context& context);
std::unique_ptr<Queue> borrow_queue(const Context& context, CUstream_st* stream);

}  // namespace ferry::backend::cuda
