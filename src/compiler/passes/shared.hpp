#pragma once

namespace ferry::compiler {

/// A kernel's attribute, once place_shared has counted its static shared memory.
constexpr const char* shared_bytes_attribute = "ferry-shared-bytes";

}  // namespace ferry::compiler
