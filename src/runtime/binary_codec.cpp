#include "runtime/binary_codec.hpp"

#include <nlohmann/json.hpp>

namespace ferry::detail {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ElementType, kind, size)
}

namespace ferry::backend {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parameter, role, name, type_name, type, alignment, is_const)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signature, name, symbol, parameters)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Binary, code, log, kernels, preprocessed, assembly)
}  // namespace ferry::backend

namespace ferry::detail {

// MessagePack, because its strings, unlike JSON's, carry any bytes.
std::string encode(const backend::Binary& binary) {
  std::string bytes;
  nlohmann::json::to_msgpack(binary, bytes);
  return bytes;
}

std::optional<backend::Binary> decode_binary(std::string_view bytes) {
  try {
    return nlohmann::json::from_msgpack(bytes).get<backend::Binary>();
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

}  // namespace ferry::detail
