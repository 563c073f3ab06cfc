#pragma once

#include <string>

#include "mirror/link.hpp"

namespace ferry::mirror {

/// "geometry::Mesh"
std::string type_name(const Layout& layout);
/// "vertices", or empty for an element.
std::string member_name(const Member& member);

/// Returns the path to a link, such as "scene.meshes[3].vertices". `links` must come from one walk.
/// The root is named after its type.
std::string path_of(const Links& links, std::size_t link);

}  // namespace ferry::mirror
