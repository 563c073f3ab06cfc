#pragma once

namespace ferry::compiler {

/// Called before each access of a checked build: (address, bytes, traits, site).
constexpr const char* access_hook = "ferry_observe_access";

}  // namespace ferry::compiler
