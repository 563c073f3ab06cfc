#include "runtime/build.hpp"

#include <ferry/error.hpp>
#include <functional>

#include "core/unicode.hpp"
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

Build load_binary(backend::Device& device, backend::Binary binary, backend::Modules earlier,
                  bool from_cache) {
  return {device.load(binary, earlier), std::move(binary.kernels), std::move(binary.log),
          from_cache};
}

std::optional<Build> load_cached(backend::Device& device, const std::optional<std::string>& entry,
                                 const std::function<backend::Source()>& source,
                                 backend::Modules earlier) {
  std::optional<backend::Binary> binary = entry ? decode_binary(*entry) : std::nullopt;
  if (!binary) return {};
  if (!binary->preprocessed.empty() && binary->preprocessed != device.digest_preprocessed(source()))
    return {};
  try {
    return load_binary(device, std::move(*binary), earlier, true);
  } catch (const Error& error) {
    // A driver may have changed under an unchanged version number.
    if (error.kind() != Error::Kind::system) throw;
    return {};
  }
}

}  // namespace

Build build(backend::Device& device, const source::Unit& unit,
            const std::vector<std::string>& flags, const std::vector<std::string>& requests,
            backend::Modules earlier) try {
  // Most hits need no files, and so no folder.
  std::optional<TemporaryFolder> scratch;
  const auto source = [&] {
    return backend::Source{unit.name(), unit.text(), unit.write_headers(scratch.emplace()), flags,
                           requests};
  };
  const std::optional<CacheKey> key = key_for(device.compiler_identity(), unit, flags, requests);
  const DiskCache cache("kernels");
  if (auto cached = load_cached(device, key ? cache.find(*key) : std::nullopt, source, earlier))
    return std::move(*cached);
  backend::Binary binary = device.compile(source());
  binary.log = printable(binary.log);
  if (key && binary.may_be_cached) cache.store(*key, encode(binary));
  return load_binary(device, std::move(binary), earlier, false);
} catch (const Error& error) {
  throw unit.explain(error);
}

}  // namespace ferry::detail
