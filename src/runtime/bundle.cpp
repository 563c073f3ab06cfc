#include "runtime/bundle.hpp"

#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "runtime/binary_codec.hpp"

namespace ferry::detail {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ByteRange, offset, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelStruct::Member, name, range, holds_pointer, target_bytes,
                                   target_is_floating)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelStruct, bytes, marked, members)

namespace {

constexpr int bundle_format = 1;

}  // namespace

std::string encode(const Bundle& bundle) {
  nlohmann::json binaries = nlohmann::json::object();
  for (const auto& [backend, own] : bundle.binaries) {
    for (const backend::Binary& binary : own) binaries[backend].push_back(encode(binary));
  }
  std::string bytes;
  nlohmann::json::to_msgpack({{"format", bundle_format},
                              {"name", bundle.unit.name()},
                              {"texts", bundle.unit.texts()},
                              {"header_paths", bundle.unit.header_paths()},
                              {"flags", bundle.flags},
                              {"instances", bundle.instances},
                              {"built_by", binary_format},
                              {"binaries", binaries},
                              {"structs", bundle.structs}},
                             bytes);
  return bytes;
}

Bundle decode_bundle(std::string_view bytes) try {
  const nlohmann::json json = nlohmann::json::from_msgpack(bytes);
  if (json.at("format") > bundle_format) {
    fail(Error::Kind::unsupported,
         fmt::format("these kernels were built by a later Ferry than this one, " FERRY_VERSION
                     ": {}",
                     json.at("built_by").get<std::string>()));
  }
  using Words = std::vector<std::string>;
  Bundle bundle{{json.at("name").get<std::string>(), json.at("texts").get<Words>(),
                 json.at("header_paths").get<Words>()},
                json.at("flags"),
                json.at("instances")};
  if (json.at("built_by") != binary_format) return bundle;
  for (const auto& [backend, own] : json.at("binaries").items()) {
    for (const std::string& binary : own.get<Words>())
      bundle.binaries[backend].push_back(decode_binary(binary).value());
  }
  bundle.structs = json.at("structs");
  return bundle;
} catch (const Error&) {
  throw;
} catch (const std::exception&) {
  refuse("these are not the bytes that ferry_add_kernels() has built");
}

std::optional<Build> load_best(backend::Device& device, const Bundle& bundle) {
  const auto own = bundle.binaries.find(device.info().backend);
  if (own == bundle.binaries.end()) return {};
  std::exception_ptr failure;
  for (const backend::Binary& binary : own->second) {
    try {
      return Build{device.load(binary, {}), binary.kernels, binary.log, false};
    } catch (const Error& error) {
      // Try the next binary: only loading one shows whether the device has its instructions.
      if (error.kind() == Error::Kind::out_of_memory || error.device_lost()) throw;
      failure = std::current_exception();
    }
  }
  // The last CPU binary runs on any processor, so its failure has another cause and is reported.
  if (device.info().backend == "cpu") std::rethrow_exception(failure);
  return {};
}

}  // namespace ferry::detail
