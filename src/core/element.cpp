#include "core/element.hpp"

namespace ferry {

std::string to_string(ElementType type) {
  using enum ElementType::Kind;
  switch (type.kind) {
    case boolean: return "bool";
    case signed_integer: return fmt::format("int{}", type.size * 8);
    case unsigned_integer: return fmt::format("uint{}", type.size * 8);
    case floating: return fmt::format("float{}", type.size * 8);
    case structure: break;
  }
  return fmt::format("{}-byte struct", type.size);
}

std::string format_number(long double value, ElementType type) {
  return visit_number(type, [&]<class T>(T) { return fmt::format("{}", static_cast<T>(value)); });
}

}  // namespace ferry
