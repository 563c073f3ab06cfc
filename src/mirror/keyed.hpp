#pragma once

#include "mirror/link.hpp"

namespace ferry::mirror {

/// A link, by one of its addresses or offsets.
struct Keyed {
  std::size_t key;
  std::size_t link;
};

/// Stable, and linear in time.
void sort_by_key(Table<Keyed>& entries);

}  // namespace ferry::mirror
