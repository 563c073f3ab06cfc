#include "support/numbers.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <iomanip>

namespace test {
namespace {

struct Traits {
  NumberType type;
  std::size_t bytes;
  int digits;            // Binary, of an integer's magnitude or a float's significand.
  int max_exponent = 0;  // Of a float.
  bool is_signed = true;
};

const Traits& traits_of(NumberType type) {
  using enum NumberType;
  static constexpr std::array<Traits, 12> all{{
      {int8, 1, 7},
      {int16, 2, 15},
      {int32, 4, 31},
      {int64, 8, 63},
      {uint8, 1, 8, 0, false},
      {uint16, 2, 16, 0, false},
      {uint32, 4, 32, 0, false},
      {uint64, 8, 64, 0, false},
      {float16, 2, 11, 15},
      {bfloat16, 2, 8, 127},
      {float32, 4, 24, 127},
      {float64, 8, 53, 1023},
  }};
  return *std::ranges::find(all, type, &Traits::type);
}

template <class T>
T read(const std::uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

long double decode(NumberType type, const std::uint8_t* bytes) {
  if (type == NumberType::float16) return float{read<ferry::Half>(bytes)};
  if (type == NumberType::bfloat16) return float{read<ferry::BFloat16>(bytes)};
  if (type == NumberType::float32) return read<float>(bytes);
  if (type == NumberType::float64) return read<double>(bytes);
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes, bytes_of(type));
  const long double limit = std::ldexp(1.L, traits_of(type).digits);
  return bits >= limit ? bits - 2 * limit : bits;
}

/// The type holds `value` exactly.
void encode(NumberType type, long double value, std::uint8_t* bytes) {
  const auto write = [&](auto number) { std::memcpy(bytes, &number, bytes_of(type)); };
  if (type == NumberType::float16) return write(ferry::Half(static_cast<double>(value)));
  if (type == NumberType::bfloat16) return write(ferry::BFloat16(static_cast<double>(value)));
  if (type == NumberType::float32) return write(static_cast<float>(value));
  if (type == NumberType::float64) return write(static_cast<double>(value));
  write(static_cast<__int128_t>(value));
}

}  // namespace

const std::vector<NumberType>& numeric_types(const ferry::DeviceInfo& device) {
  using enum NumberType;
  static const std::vector all{int8,   int16,  int32,   int64,    uint8,   uint16,
                               uint32, uint64, float16, bfloat16, float32, float64};
  static const std::vector narrow(all.begin(), all.end() - 1);
  return device.has_double ? all : narrow;
}

std::size_t bytes_of(NumberType type) { return traits_of(type).bytes; }
bool is_integer(NumberType type) { return traits_of(type).max_exponent == 0; }

long double nearest(NumberType type, long double value) {
  const Traits& traits = traits_of(type);
  if (is_integer(type)) {
    const long double limit = std::ldexp(1.L, traits.digits);
    if (std::isnan(value)) return 0;
    return std::clamp(std::nearbyint(value), traits.is_signed ? -limit : 0, limit - 1) + 0;
  }
  if (value == 0 || !std::isfinite(value)) return value;
  const int last_place = std::max(std::ilogb(value), 1 - traits.max_exponent) - traits.digits + 1;
  const long double rounded =
      std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place);
  return rounded != 0 && std::ilogb(rounded) > traits.max_exponent ? rounded * INFINITY : rounded;
}

Values awkward_values(Random& random, NumberType type, std::size_t count) {
  constexpr std::array<long double, 6> special{0, INFINITY, NAN, 0.5, 1.5, 65520};
  constexpr std::array limits{7, 8, 15, 16, 31, 32, 63, 64, 128, -14, -24, -126};
  constexpr std::array digits{8, 11, 24};
  const auto any_of = [&](const auto& list) { return list[random.between(0, list.size() - 1)]; };
  const auto up_to = [&](int most) {
    return static_cast<int>(random.between(0, ferry::Size(most)));
  };
  Values values(count);
  for (long double& value : values) {
    const int kind = up_to(4);
    if (kind == 0) {
      value = any_of(special);
    } else if (kind == 1) {
      value = std::ldexp(1.L, any_of(limits)) * (1 + std::ldexp(up_to(2) - 1.L, -up_to(63)));
    } else if (kind == 2) {
      // On a tie of a narrower float, or just beside it.
      const int kept = any_of(digits);
      const long double tie = std::ldexp(1.L, kept) + 2 * up_to(50) + 1;
      value = std::ldexp(tie + std::ldexp(up_to(2) - 1.L, -up_to(39)), up_to(62) - kept);
    } else {
      value = std::ldexp(random.between(1, UINT64_MAX) * 1.L, -(kind == 3 ? 55 : up_to(80)));
    }
    value = nearest(type, up_to(2) == 0 ? -value : value);
  }
  return values;
}

NumberArray::NumberArray(const ferry::Device& device, Random& random, NumberType type,
                         std::size_t count, std::size_t offset)
    : type_(type), before_(random.bytes((offset + count + 16) * bytes_of(type))) {
  place(device, count, offset);
}

NumberArray::NumberArray(const ferry::Device& device, Random& random, NumberType type,
                         const Values& values, std::size_t offset)
    : type_(type), before_(random.bytes((offset + values.size()) * bytes_of(type))) {
  for (std::size_t i = 0; i < values.size(); ++i)
    encode(type, values[i], &before_[(offset + i) * bytes_of(type)]);
  place(device, values.size(), offset);
}

void NumberArray::place(const ferry::Device& device, std::size_t count, std::size_t offset) {
  const std::size_t size = bytes_of(type_);
  buffer_ = device.upload(before_);
  region_ = ferry::detail::reinterpret(
      ferry::detail::region(buffer_.view(offset * size, count * size)), {.size = size}, 1);
}

Values NumberArray::download() const {
  Bytes bytes = buffer_.download();
  Values values(region_.count);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = decode(type_, &bytes[region_.byte_offset + i * bytes_of(type_)]);
  std::copy_n(before_.data() + region_.byte_offset, region_.bytes(),
              bytes.data() + region_.byte_offset);
  EXPECT_TRUE(same(bytes, before_)) << "bytes outside the view were written";
  return values;
}

testing::AssertionResult identical(const Values& got, const Values& want) {
  if (got.size() != want.size()) return testing::AssertionFailure() << "sizes differ";
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (std::isnan(got[i]) && std::isnan(want[i])) continue;
    if (got[i] == want[i] && std::signbit(got[i]) == std::signbit(want[i])) continue;
    return testing::AssertionFailure()
           << std::setprecision(21) << "element " << i << " is " << got[i] << ", not " << want[i];
  }
  return testing::AssertionSuccess();
}

}  // namespace test
