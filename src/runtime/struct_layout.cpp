#include "runtime/struct_layout.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/fail.hpp"
#include "core/host.hpp"

namespace ferry::detail {
namespace {

constexpr const char* share_header = "Declare it once, in a header that both include.";

struct Field {
  ByteRange range;
  std::string_view type;
};

template <class Number>
std::string bytes_of_mark() {
  const auto value = static_cast<Number>(mark_value);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::vector<Field> fields_in(std::string_view marked) {
  // The widest first, since a narrower integer's bytes are the start of a wider one's.
  const std::array<std::pair<std::string, std::string_view>, 5> patterns{{
      {bytes_of_mark<std::uint64_t>(), "a 64-bit integer or a pointer"},
      {bytes_of_mark<double>(), "a double"},
      {bytes_of_mark<std::uint32_t>(), "a 32-bit integer"},
      {bytes_of_mark<float>(), "a float"},
      {bytes_of_mark<std::uint16_t>(), "a 16-bit integer"},
  }};
  std::vector<Field> fields;
  for (std::size_t at = 0; at < marked.size();) {
    const auto* const found = std::ranges::find_if(patterns, [&](const auto& pattern) {
      return marked.substr(at).starts_with(pattern.first);
    });
    if (found != patterns.end()) fields.push_back({{at, found->first.size()}, found->second});
    at += found == patterns.end() ? 1 : found->first.size();
  }
  return fields;
}

std::vector<Field> fields_of(const HostStruct& host) {
  if (!host.mark) return {};
  const HostBlock bytes = make_host_block(host.bytes);
  std::memset(bytes.get(), 0, host.bytes);
  host.mark(bytes.get());
  return fields_in({reinterpret_cast<const char*>(bytes.get()), host.bytes});
}

/// ", in the member mass,", or nothing.
std::string member_at(const KernelStruct& kernel, ByteRange range) {
  for (const KernelStruct::Member& member : kernel.members) {
    if (member.range.overlaps(range)) return fmt::format(", in the member {},", member.name);
  }
  return "";
}

void require_described(const HostStruct& host, const std::vector<Field>& fields,
                       const KernelStruct::Member& member) {
  const auto is_listed = [&](const ByteRange& range) { return range.overlaps(member.range); };
  // That is an address kept in an integer: a pointer in its place would not have compiled.
  const auto is_number = [&](const Field& field) { return is_listed(field.range); };
  if (std::ranges::any_of(host.described.value(), is_listed) ||
      std::ranges::any_of(fields, is_number))
    return;
  refuse(
      fmt::format("{0}::{1} holds a pointer in the kernel, and ferry::pointers<{0}> leaves it out, "
                  "so the kernel would get the host's address",
                  host.name, member.name),
      "Add it with one(), many() or inside(), or with opaque() if it is a device's pointer.");
}

std::string numbers_of(std::size_t bytes, bool is_floating) {
  if (!is_floating) return fmt::format("{}-bit integers", 8 * bytes);
  return bytes == sizeof(float) ? "floats" : "doubles";
}

void require_same_target(const HostStruct& host, const KernelStruct::Member& member) {
  using enum ElementType::Kind;
  const auto found = host.targets.find(member.range.offset);
  if (found == host.targets.end() || member.target_bytes == 0) return;
  const auto [kind, bytes] = found->second;
  if (kind == structure || bytes == 1) return;
  const std::string ours = numbers_of(bytes, kind == floating);
  const std::string theirs = numbers_of(member.target_bytes, member.target_is_floating);
  if (ours == theirs) return;
  refuse(fmt::format("{}::{} points to {} in the kernel, and to {} on the host", host.name,
                     member.name, theirs, ours),
         share_header);
}

}  // namespace

void require_same_layout(const HostStruct& host, const KernelStruct& kernel) {
  if (kernel.bytes == 0) return;
  if (kernel.bytes != host.bytes) {
    refuse(fmt::format("{} has {} bytes on the host and {} in the kernel", host.name, host.bytes,
                       kernel.bytes),
           share_header);
  }
  const std::vector<Field> fields = fields_of(host);
  for (const Field& theirs : fields_in(kernel.marked)) {
    for (const Field& ours : fields) {
      if (!ours.range.overlaps(theirs.range) ||
          (ours.range.offset == theirs.range.offset && ours.type == theirs.type))
        continue;
      refuse(fmt::format("{} has {} at byte {}{} in the kernel, and {} at byte {} on the host",
                         host.name, theirs.type, theirs.range.offset,
                         member_at(kernel, theirs.range), ours.type, ours.range.offset),
             share_header);
    }
  }
  for (const KernelStruct::Member& member : kernel.members) {
    // On a faulty device that has not run the probe, no member has any bytes.
    if (host.described && member.holds_pointer && member.range.bytes != 0)
      require_described(host, fields, member);
    require_same_target(host, member);
  }
}

}  // namespace ferry::detail
