#pragma once

#include <functional>
#include <optional>
#include <string>

#include "mirror/link.hpp"

namespace ferry::mirror {

/// What is wrong with a pointer, to follow its path: "is null, with a count of 3".
struct Problem {
  std::string text;
  std::string advice{};
};

/// What would be wrong in any graph.
std::optional<Problem> find_problem(const Member& member, const Reading& reading);

using Judge = std::function<std::optional<Problem>(const Link&, const Reading&)>;

/// Every pointer that `root` reaches, once for each count that it has, and after the one that leads
/// to it. It reads nothing behind a pointer before `judge` has passed that, and refuses the first
/// problem. The judge gets a link that has its member and its slot.
Links walk(const Link& root, const Judge& judge);
/// With find_problem() as the judge.
Links walk(const Link& root);

/// The types that a graph of these may hold, the root's first. Refuses a bad description.
std::vector<const Layout*> types_below(const Layout& root);

}  // namespace ferry::mirror
