#include "runtime/build.hpp"

#include <ferry/error.hpp>

#include "runtime/binary_codec.hpp"

namespace ferry::detail {
namespace {

std::optional<CacheKey> key_for(const std::string& compiler, const source::Unit& unit,
                                const std::vector<std::string>& flags,
                                const std::vector<std::string>& requests) {
  std::optional<CacheKey> key = unit.key(flags);
  if (!key) return {};
  key->add(binary_format).add(compiler);
  for (const std::string& request : requests) key->add("request").add(request);
  return key;
}

Build load_binary(backend::Device& device, backend::Binary binary, bool from_cache) {
  return {device.load(binary), std::move(binary.kernels), std::move(binary.log), from_cache};
}

std::optional<Build> load_cached(backend::Device& device, const std::optional<std::string>& entry) {
  std::optional<backend::Binary> binary = entry ? decode_binary(*entry) : std::nullopt;
  if (!binary) return {};
  try {
    return load_binary(device, std::move(*binary), true);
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
  backend::Binary binary;
  try {
    binary =
        device.compile({unit.name(), unit.text(), unit.write_headers(scratch), flags, requests});
  } catch (const Error& error) {
    throw unit.explain(error);
  }
  if (key) cache.store(*key, encode(binary), binary.system_headers);
  return load_binary(device, std::move(binary), false);
}

}  // namespace ferry::detail
