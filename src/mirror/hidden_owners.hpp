#pragma once

#include "mirror/selection.hpp"

namespace ferry::mirror {

/// Returns whether a graph with this root type can hold a class whose members could not be checked
/// at compile time.
bool may_hide_owners(const Layout& root);

/// A member such as a std::string that a class's description leaves out is copied as plain bytes.
/// If the host has since reallocated it, a pull would restore a dangling pointer. So this refuses
/// an `image` that would overwrite a host address in an undescribed member.
void require_no_hidden_owner(const Topology& topology, const Watched& watched, const Pieces& pieces,
                             const std::byte* image);

}  // namespace ferry::mirror
