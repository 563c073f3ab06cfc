#include "backends/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace ferry::backend {
namespace {

using enum ElementType::Kind;

struct Lane {
  std::string_view name;
  ElementType type;
  bool is_number = true;
};

constexpr std::array lane_types{
    Lane{"char", {signed_integer, 1}},
    Lane{"uchar", {unsigned_integer, 1}},
    Lane{"short", {signed_integer, 2}},
    Lane{"ushort", {unsigned_integer, 2}},
    Lane{"int", {signed_integer, 4}},
    Lane{"uint", {unsigned_integer, 4}},
    Lane{"long", {signed_integer, 8}},
    Lane{"ulong", {unsigned_integer, 8}},
    Lane{"longlong", {signed_integer, 8}},
    Lane{"ulonglong", {unsigned_integer, 8}},
    Lane{"float", {floating, 4}},
    Lane{"double", {floating, 8}},
    Lane{"half", {unsigned_integer, 2}, false},
    Lane{"__half", {unsigned_integer, 2}, false},
    Lane{"__nv_bfloat16", {unsigned_integer, 2}, false},
    Lane{"bfloat16", {unsigned_integer, 2}, false},
};

}  // namespace

std::string to_string(const Parameter& parameter) {
  using enum Parameter::Role;
  const bool is_pointer = parameter.role == buffer || parameter.role == shared;
  return trim(fmt::format("{}{}{}{} {}", parameter.role == shared ? "shared " : "",
                          parameter.is_const ? "const " : "", parameter.type_name,
                          is_pointer ? "*" : "", parameter.name));
}

std::string to_string(const Signature& signature) {
  std::vector<std::string> parameters(signature.parameters.size());
  std::ranges::transform(signature.parameters, parameters.begin(),
                         [](const Parameter& parameter) { return to_string(parameter); });
  return fmt::format("{}({})", signature.name, join(parameters));
}

std::optional<BuiltInType> built_in_type(std::string_view name) {
  if (constexpr std::string_view portable = "ferry_"; name.starts_with(portable))
    name.remove_prefix(portable.size());
  for (const Lane& lane : lane_types) {
    if (!name.starts_with(lane.name)) continue;
    const std::string_view suffix = name.substr(lane.name.size());
    if (suffix.empty()) return BuiltInType{lane.type, 1, lane.is_number};
    for (const std::size_t lanes : {1U, 2U, 3U, 4U, 8U, 16U}) {
      if (suffix == std::to_string(lanes)) return BuiltInType{lane.type, lanes, false};
    }
  }
  return {};
}

}  // namespace ferry::backend
