#pragma once

#include <functional>
#include <optional>
#include <string>

#include "mirror/link.hpp"

namespace ferry::mirror {

/// What is wrong with a pointer. The text follows the pointer's path: "is null, with a count of 3".
struct Problem {
  std::string text;
  std::string advice{};
};

/// Checks a pointer for the faults that need no knowledge of the graph, such as a negative count.
std::optional<Problem> find_problem(const Member& member, const Reading& reading);

using Judge = std::function<std::optional<Problem>(const Link&, const Reading&)>;

/// Lists every pointer that `root` reaches, once for each count that it has, and after the pointer
/// that leads to it. It follows a pointer only once `judge` has accepted it, and refuses the first
/// problem. The link that the judge gets has its member and slot set, but not yet its target.
Links walk(const Link& root, const Judge& judge);
/// Walks with find_problem() as the judge.
Links walk(const Link& root);

/// Lists the types that a graph with this root may hold, the root's first. Refuses a bad
/// description.
std::vector<const Layout*> types_below(const Layout& root);

}  // namespace ferry::mirror
