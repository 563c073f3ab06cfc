#pragma once

#include "mirror/selection.hpp"

namespace ferry::mirror {

/// Whether a graph of these has a class whose members no compiler could check.
bool may_hide_owners(const Layout& root);

/// A member such as a std::string that a class's description leaves out is copied as plain bytes.
/// If the host has since given it new memory, a pull would put back a pointer that has been freed.
/// So this refuses an `image` that would replace an address of the host's which is not described.
void require_no_hidden_owner(const Topology& topology, const Watched& watched, const Pieces& pieces,
                             const std::byte* image);

}  // namespace ferry::mirror
