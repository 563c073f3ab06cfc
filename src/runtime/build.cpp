#include "runtime/build.hpp"

#include <ferry/error.hpp>
#include <functional>

#include "core/recent.hpp"
#include "core/unicode.hpp"
#include "runtime/binary_codec.hpp"
#include "source/system_headers.hpp"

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

bool reads_system_headers_once = false;

std::string digest_now(backend::Device& device, const CacheKey& key,
                       const std::function<backend::Source()>& source) {
  // Folders such as CPATH's are the user's, whose headers may be edited at any time.
  if (!reads_system_headers_once || !source::search_variables().empty())
    return device.digest_preprocessed(source());
  static auto& digests = *new Recent<std::string>(1024);
  return *digests.find_or_make(key.hex(), [&] {
    return std::make_shared<std::string>(device.digest_preprocessed(source()));
  });
}

std::optional<Build> load_cached(backend::Device& device, const CacheKey& key,
                                 const std::optional<std::string>& entry,
                                 const std::function<backend::Source()>& source,
                                 backend::Modules earlier) {
  std::optional<backend::Binary> binary = entry ? decode_binary(*entry) : std::nullopt;
  if (!binary) return {};
  if (!binary->preprocessed.empty() && binary->preprocessed != digest_now(device, key, source))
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

void read_system_headers_once() { reads_system_headers_once = true; }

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
  if (auto cached =
          key ? load_cached(device, *key, cache.find(*key), source, earlier) : std::nullopt)
    return std::move(*cached);
  backend::Binary binary = device.compile(source());
  binary.log = printable(binary.log);
  if (key && binary.may_be_cached) cache.store(*key, encode(binary));
  return load_binary(device, std::move(binary), earlier, false);
} catch (const Error& error) {
  throw unit.explain(error);
}

}  // namespace ferry::detail
