#include "core/symbols.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace ferry {

std::string demangle(const std::string& symbol) {
  return symbol.starts_with("_Z") ? demangle_type(symbol)
                                  : symbol;  // A C function `f` is not "float".
}

std::string demangle_type(const std::string& name) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  return text ? text.get() : name;
}

std::string function_name(std::string declaration) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = declaration.find(anonymous)) != std::string::npos;)
    declaration.erase(at, anonymous.size());
  if (declaration.starts_with("void ")) declaration.erase(0, declaration.find(' ') + 1);
  int depth = 0;
  for (std::size_t i = declaration.size(); declaration.ends_with(')') && i-- > 0;) {
    if (declaration[i] == ')') ++depth;
    if (declaration[i] == '(' && --depth == 0) return declaration.substr(0, i);
  }
  return declaration;
}

}  // namespace ferry
