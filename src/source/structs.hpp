#pragma once

#include <string>
#include <vector>

#include "source/unit.hpp"

namespace ferry::source {

/// A struct, a class or a typedef, as its tokens show it. Macros and #if can mislead, so this is
/// only a guess, which a compiler must confirm.
struct StructDefinition {
  struct Member {
    std::string name;
    bool holds_pointer = false;
    bool is_public = true;
    bool has_data = false;  ///< Whether its pointer is its member `data`, as in a FERRY_ARRAY.
  };

  std::string name;      ///< With its scopes: "geometry::Mesh".
  std::string spelling;  ///< A spelling that works in C too: "struct Mesh".
  std::vector<Member> members{};
};

/// Finds the definitions at file scope and in namespaces, except for templates.
std::vector<StructDefinition> find_structs(const Unit& unit);

}  // namespace ferry::source
