#pragma once

#include "backends/opencl/context.hpp"

namespace ferry::backend::opencl {

std::string compiler_identity(const Context& context);
Binary compile(const Context& context, const Source& source);

enum class ArgumentInfo { kept, dropped };

/// Throws Error::Kind::compile with the log.
Owned<cl_program> build(const Context& context, const Source& source, ArgumentInfo info);

}  // namespace ferry::backend::opencl
