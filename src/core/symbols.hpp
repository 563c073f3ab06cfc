#pragma once

#include <string>

namespace ferry {

/// A symbol that is not mangled comes back as it is.
std::string demangle(const std::string& symbol);
/// For what std::type_info::name() gives.
std::string demangle_type(const std::string& name);

/// "void (anonymous namespace)::scale<float>(float*)" gives "scale<float>".
std::string function_name(std::string declaration);

}  // namespace ferry
