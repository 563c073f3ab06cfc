#include "runtime/kernel_source.hpp"

#include <algorithm>
#include <cctype>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "runtime/build.hpp"

namespace ferry::detail {
namespace {

constexpr std::string_view blanks = " \t\n";

bool is_word_character(char c) {
  return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0;
}

/// Whether `word` stands somewhere that `fits`, which gets the text before and after it, trimmed.
bool occurs(const source::Unit& unit, std::string_view word, auto fits) {
  for (const std::string_view text : unit.texts()) {
    for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
      std::string_view before = text.substr(0, at);
      std::string_view after = text.substr(at + word.size());
      if ((!before.empty() && is_word_character(before.back())) ||
          (!after.empty() && is_word_character(after.front())))
        continue;
      before = before.substr(0, before.find_last_not_of(blanks) + 1);
      after.remove_prefix(std::min(after.find_first_not_of(blanks), after.size()));
      if (fits(before, after)) return true;
    }
  }
  return false;
}

}  // namespace

KernelSource::KernelSource(source::Unit unit, std::vector<std::string> flags)
    : unit_(std::move(unit)),
      flags_(std::move(flags)),
      follows_offsets_(mentions("FERRY_POINTER") || mentions("FERRY_ARRAY") ||
                       mentions("FERRY_OFFSETS")) {}

bool KernelSource::mentions(std::string_view word) const {
  return occurs(unit_, word, [](std::string_view, std::string_view) { return true; });
}

/// Empty if the source seems to define no such type. A wrong guess only leaves it unchecked.
std::string KernelSource::spelling_of(const std::string& name, Language language) const {
  if (name.ends_with('>')) return "";
  std::vector<std::string> scopes = split(name, ':');
  const std::string own = scopes.back();
  std::erase_if(scopes, [&](const std::string& scope) {
    return scope != own &&
           (language != Language::cuda || !occurs(unit_, scope, [](auto before, auto after) {
              return before.ends_with("namespace") || after.starts_with('{');
            }));
  });
  const auto is_tag = [](std::string_view before, std::string_view after) {
    const bool opens = after.starts_with('{') || after.starts_with(':');
    return before.ends_with("struct")
               ? opens || after.starts_with('/') || after.starts_with("final")
               : opens && !before.ends_with("namespace") && !before.ends_with("union");
  };
  const auto is_typedef = [](std::string_view before, std::string_view after) {
    const std::string_view statement = before.substr(before.rfind(';') + 1);
    return before.ends_with("using") || ((after.starts_with(';') || after.starts_with(',')) &&
                                         (contains(statement, "typedef") || before.ends_with('}') ||
                                          (contains(statement, "}") && before.ends_with("))"))));
  };
  if (occurs(unit_, own, is_typedef)) return join(scopes, "::");
  return occurs(unit_, own, is_tag) ? "struct " + join(scopes, "::") : "";
}

/// A kernel that takes a pointer to each struct has their sizes in its signature.
void KernelSource::probe(backend::Device& device, std::span<const StructSize> structs) const {
  constexpr std::string_view kernel = "ferry_struct_sizes";
  std::vector<std::string> names;
  std::vector<std::string> parameters;
  for (const auto& [name, bytes] : structs) {
    if (sizes_.contains(name)) continue;
    const std::string type = spelling_of(name, device.info().language);
    if (type.empty()) {
      sizes_[name] = 0;
      continue;
    }
    names.push_back(name);
    parameters.push_back(fmt::format("FERRY_GLOBAL {}* ferry_{}", type, names.size()));
  }
  if (names.empty()) return;
  std::vector<backend::Parameter> answers(names.size());
  try {
    const std::string text =
        fmt::format("FERRY_KERNEL void {}({}) {{}}\n", kernel, join(parameters));
    for (const auto& signature : build(device, unit_.followed_by(text), flags_, {}).kernels) {
      if (signature.name == kernel) answers = signature.parameters;
    }
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::compile) throw;
  }
  for (std::size_t i = 0; i < names.size(); ++i) sizes_[names[i]] = answers[i].type.size;
}

void KernelSource::require_agreement(backend::Device& device, const GraphArgument& graph) const {
  if (graph.has_offsets && !follows_offsets_) {
    refuse(
        "this device has no shared virtual memory, so the Mirror holds offsets, and the source "
        "would take them for pointers",
        "Declare the members with FERRY_POINTER and read them with ferry_follow, from "
        "<ferry/kernel.h>.");
  }
  const std::lock_guard lock(mutex_);
  probe(device, graph.structs);
  for (const auto& [name, bytes] : graph.structs) {
    if (const std::size_t theirs = sizes_.at(name); theirs != 0 && theirs != bytes) {
      refuse_struct_size(name, bytes, theirs);
    }
  }
}

void refuse_struct_size(std::string_view name, std::size_t on_host, std::size_t in_kernel) {
  refuse(fmt::format("{} has {} bytes on the host and {} in the kernel", name, on_host, in_kernel),
         "Declare it once, in a header that both include.");
}

}  // namespace ferry::detail
