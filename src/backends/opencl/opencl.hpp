#pragma once

#include <ferry/native.hpp>

#include "backends/backend.hpp"

namespace ferry::backend::opencl {

Inventory list();
std::unique_ptr<Device> open(std::size_t index);
std::unique_ptr<Device> borrow_context(_cl_context* context, _cl_device_id* device);

}  // namespace ferry::backend::opencl
