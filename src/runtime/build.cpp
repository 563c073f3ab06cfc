#include "runtime/build.hpp"

#include <algorithm>
#include <array>
#include <ferry/error.hpp>

#include "core/text.hpp"
#include "runtime/binary_codec.hpp"

namespace ferry::detail {
namespace {

/// Such a flag leads the compiler to files that the Unit has not read.
bool names_files(const std::string& flag) {
  constexpr std::array prefixes{"-I", "-i", "--include", "--pre-include", "@", "--options-file"};
  return std::ranges::any_of(split(flag, ' '), [&](const std::string& word) {
    return std::ranges::any_of(prefixes,
                               [&](const char* prefix) { return word.starts_with(prefix); });
  });
}

std::optional<CacheKey> key_for(const std::string& compiler, const source::Unit& unit,
                                const std::vector<std::string>& flags,
                                const std::vector<std::string>& requests) {
  std::optional<CacheKey> key = unit.key();
  if (!key || std::ranges::any_of(flags, names_files)) return {};
  key->add(binary_format).add(compiler);
  for (const std::string& flag : flags) key->add("flag").add(flag);
  for (const std::string& request : requests) key->add("request").add(request);
  return key;
}

Build load(backend::Device& device, backend::Binary binary, bool from_cache) {
  return {device.load(binary), std::move(binary.kernels), std::move(binary.log), from_cache};
}

std::optional<Build> load_cached(backend::Device& device, const std::optional<std::string>& entry) {
  std::optional<backend::Binary> binary = entry ? decode_binary(*entry) : std::nullopt;
  if (!binary) return {};
  try {
    return load(device, std::move(*binary), true);
  } catch (const Error& error) {
    // A driver may have changed under an unchanged version number.
    if (error.kind() != Error::Kind::system) throw;
    return {};
  }
}

}  // namespace

Build build(backend::Device& device, const source::Unit& unit,
            const std::vector<std::string>& flags, const std::vector<std::string>& requests) {
  const std::optional<CacheKey> key = key_for(device.compiler_identity(), unit, flags, requests);
  const DiskCache cache("kernels");
  if (auto cached = load_cached(device, key ? cache.find(*key) : std::nullopt)) {
    return std::move(*cached);
  }
  const TemporaryFolder scratch;
  backend::Binary binary =
      device.compile({unit.name(), unit.text(), unit.write_headers(scratch), flags, requests});
  if (key) cache.store(*key, encode(binary));
  return load(device, std::move(binary), false);
}

}  // namespace ferry::detail
