#include "mirror/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "core/text.hpp"

namespace ferry::mirror {
namespace {

/// Turns "geometry::Mesh<float>" into "Mesh".
std::string own_name(const std::string& qualified) {
  const std::string plain = qualified.substr(0, qualified.find('<'));
  return plain.substr(plain.rfind(':') + 1);
}

std::string root_name(const Layout& layout) {
  std::string name = own_name(type_name(layout));
  if (!layout.members.empty() && member_name(layout.members.front()).empty()) return "rows";
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  for (char& c : name | std::views::take_while(is_capital)) c = static_cast<char>(c - 'A' + 'a');
  return name;
}

/// Returns the path to the pointer at `offset` in an object, such as ".cameras[1].lens".
std::string path_within(const Layout& layout, std::size_t offset) {
  std::string path;
  for (const Layout* within = &layout; within;) {
    const Member& member = *std::ranges::find_if(within->members, [&](const Member& each) {
      return offset - start_of(each) < each.size * each.repeats;
    });
    if (const std::string name = member_name(member); !name.empty()) path += "." + name;
    offset -= start_of(member);
    for (std::size_t stride = member.size * member.repeats;
         const std::size_t extent : member.extents) {
      stride /= extent;
      path += fmt::format("[{}]", offset / stride);
      offset %= stride;
    }
    within = member.kind == Member::Kind::inside ? &member.target() : nullptr;
  }
  return path;
}

std::string step_to(const Link& link, const Link& parent) {
  const Layout& layout = parent.member->target();
  const std::size_t offset = link.slot - parent.target;
  const std::string element = parent.member->kind == Member::Kind::one
                                  ? ""
                                  : fmt::format("[{}]", offset / layout.type.size);
  return element + path_within(layout, offset % layout.type.size);
}

}  // namespace

std::string type_name(const Layout& layout) {
  const std::string_view text = layout.spelling;
  const std::size_t start = text.find("= ") + 2;
  std::string name(text.substr(start, text.rfind(']') - start));
  for (const std::string_view unnamed : {"{anonymous}::", "(anonymous namespace)::"}) {
    while (contains(name, unnamed)) name.erase(name.find(unnamed), unnamed.size());
  }
  return name;
}

std::string member_name(const Member& member) {
  const std::string_view text = member.spelling;
  const std::size_t start = text.rfind(':') + 1;
  return std::string(text.substr(start, text.rfind(']') - start));
}

std::string path_of(const Links& links, std::size_t link) {
  // A list's path has a step for each node, so only the ends are spelled out.
  constexpr std::size_t steps_at_each_end = 6;
  std::vector<std::size_t> chain;
  for (; link != 0; link = links[link].parent) chain.push_back(link);
  std::ranges::reverse(chain);
  std::string path = root_name(links.front().member->target());
  for (std::size_t i = 0; i < chain.size(); ++i) {
    if (i == steps_at_each_end && chain.size() > 2 * steps_at_each_end) {
      i = chain.size() - steps_at_each_end;
      path += fmt::format("...({})...", counted(i - steps_at_each_end, "more step"));
    }
    path += step_to(links[chain[i]], links[links[chain[i]].parent]);
  }
  return path;
}

}  // namespace ferry::mirror
