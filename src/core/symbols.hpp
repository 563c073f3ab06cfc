#pragma once

#include <string>

namespace ferry {

/// A symbol that is not mangled comes back as it is.
std::string demangle(const std::string& symbol);
/// Demangles a type's name, as std::type_info::name() returns it.
std::string demangle_type(const std::string& name);

/// "void (anonymous namespace)::scale<float>(float*)" gives "scale<float>".
std::string function_name(std::string declaration);

}  // namespace ferry
