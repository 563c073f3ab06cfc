#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "backends/program.hpp"
#include "ndarray/ndarray.hpp"

namespace ferry::launch {

/// A kernel's type as numbers: float4 is four of float32. A struct is its bytes.
struct Lanes {
  explicit Lanes(const backend::Parameter& parameter);

  NumberType type = NumberType::uint8;
  std::size_t count = 1;
  bool is_opaque = false;  ///< A struct or void, which any array may stand for.
};

/// What the command line gives a parameter.
struct LaunchValue {
  enum class Kind { scalar, input, output, null, shared };

  Kind kind;
  /// An output's contents are unspecified.
  std::optional<NdArray> array{};
  std::size_t shared_count = 0;

  bool is_array() const { return kind == Kind::input || kind == Kind::output; }
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it throws.
  const NdArray& numbers() const { return array.value(); }
  std::span<const std::byte> bytes() const { return numbers().bytes(); }
};

/// `seed` decides `random:`. A refusal says what the parameter does take.
LaunchValue parse_value(std::string_view given, const backend::Parameter& parameter,
                        std::uint64_t seed);

/// A value that the parameter would take, for messages: "1024", "random:1024".
std::string example_for(const backend::Parameter& parameter);

}  // namespace ferry::launch
