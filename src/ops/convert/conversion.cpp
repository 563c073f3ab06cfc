#include "ops/convert/conversion.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "ops/convert/casts.hpp"

namespace ferry::ops {
namespace {

void check_coefficients(const std::vector<double>& values, std::string_view name,
                        const Shape& shape, std::optional<std::size_t> axis) {
  if (values.size() != 1 && !axis) {
    refuse(
        fmt::format("convert: the {} is a list of {}, and no axis is named", name, values.size()),
        "Set Convert::axis to the input's axis that the list goes along.");
  }
  if (values.size() != 1 && values.size() != shape[axis.value()]) {
    refuse(fmt::format("convert: the {} is a list of {}, and axis {} of {} has {}", name,
                       values.size(), axis.value(), to_string(shape), shape[axis.value()]));
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i])) continue;
    refuse(fmt::format("convert: the {}{} is {}", name,
                       values.size() == 1 ? "" : fmt::format(" of index {}", i), values[i]));
  }
}

std::vector<Scaling> scalings_of(const Convert& how, const Shape& shape,
                                 std::optional<std::size_t> axis) {
  const std::vector<double>& scales = how.scale.values();
  const std::vector<double>& offsets = how.offset.values();
  check_coefficients(scales, "scale", shape, axis);
  check_coefficients(offsets, "offset", shape, axis);
  if (scales.empty() || offsets.empty()) return {};
  if (scales == std::vector{1.0} && offsets == std::vector{0.0}) return {};

  std::vector<Scaling> scalings(std::max(scales.size(), offsets.size()));
  for (std::size_t i = 0; i < scalings.size(); ++i) {
    const double offset = offsets[i % offsets.size()];
    // To add -0 changes nothing, whereas +0 would take the sign from a product of -0.
    scalings[i] = {scales[i % scales.size()], offset == 0 ? -0.0 : offset};
  }
  return scalings;
}

bool fits_float(NumberType type) {
  return type == NumberType::float32 || format_of(type).bytes <= 2;
}

bool fits_float(double number) {
  return number == 0 || (std::abs(number) >= FLT_MIN && std::abs(number) <= FLT_MAX);
}

NumberType value_type(NumberType to, NumberType from, const std::vector<Scaling>& scalings) {
  if (scalings.empty()) {
    const bool are_integers = format_of(from).is_integer() && format_of(to).is_integer();
    return are_integers || !fits_float(from) ? from : NumberType::float32;
  }
  const auto fits = [](Scaling each) { return fits_float(each.scale) && fits_float(each.offset); };
  return fits_float(to) && fits_float(from) && std::ranges::all_of(scalings, fits)
             ? NumberType::float32
             : NumberType::float64;
}

template <class Real>
Region upload_table(DeviceState& device, const std::vector<Scaling>& scalings) {
  std::vector<Real> numbers;
  for (const auto& [scale, offset] : scalings)
    numbers.insert(numbers.end(), {static_cast<Real>(scale), static_cast<Real>(offset)});
  const std::size_t bytes = numbers.size() * sizeof(Real);
  Region table = detail::allocate_for_device(device, bytes, element_type_of<std::uint8_t>());
  detail::upload(nullptr, table, numbers.data(), bytes, {}, detail::Completion::on_return);
  device.wait(device.default_queue());  // Any queue may be the next to use it.
  return table;
}

}  // namespace

Converter make_converter(const DeviceInfo& device, NumberType to, NumberType from,
                         const Shape& shape, const Convert& how) {
  std::optional<std::size_t> axis;
  if (how.axis) {
    const auto rank = static_cast<std::int64_t>(shape.size());
    if (*how.axis < -rank || *how.axis >= rank) {
      refuse(fmt::format("convert: the scale and the offset go along axis {}, and {} has none such",
                         std::int64_t{*how.axis}, to_string(shape)));
    }
    axis = Size((*how.axis + rank) % rank);
  }
  Converter converter{{}, scalings_of(how, shape, axis)};
  const std::size_t count = converter.scalings.size();
  if (to == from && count == 0) return converter;

  const NumberType value = value_type(to, from, converter.scalings);
  if (!device.has_double && (value == NumberType::float64 || to == NumberType::float64)) {
    fail(Error::Kind::unsupported,
         fmt::format("convert: from {} to {}{} takes float64, which this device lacks",
                     to_string(from), to_string(to),
                     count == 0 ? "" : " with this scale and offset"),
         count == 0 ? "" : "Convert to float32 in one call, and scale in another.");
  }
  converter.conversion = {from, to, value, count > 1 ? static_cast<std::uint32_t>(axis.value()) : 0,
                          count};
  return converter;
}

std::string conversion_defines(const Conversion& conversion, std::size_t word_bytes) {
  if (!conversion.changes_words()) return fmt::format("IN={0};OUT={0};", word_type(word_bytes));
  return cast_defines(conversion.from, conversion.value, conversion.to) +
         (conversion.scalings == 0
              ? "IS_SCALED=0;"
              : fmt::format("IS_SCALED=1;TABLE_SIZE={}u;",
                            conversion.is_by_index() ? conversion.scalings : 0));
}

ScalingOperands::ScalingOperands(DeviceState& device, const Converter& converter) {
  const auto& [conversion, scalings] = converter;
  if (scalings.size() == 1) only_ = scalings.front();
  if (!conversion.is_by_index()) return;
  const bool is_wide = conversion.value == NumberType::float64;
  std::string key = is_wide ? "table of doubles" : "table of floats";
  key.append(reinterpret_cast<const char*>(scalings.data()), scalings.size() * sizeof(Scaling));
  table_ = std::static_pointer_cast<const Region>(device.plans().find_or_make(key, [&] {
    return std::make_shared<const Region>(is_wide ? upload_table<double>(device, scalings)
                                                  : upload_table<float>(device, scalings));
  }));
}

detail::Argument ScalingOperands::table() const {
  if (!table_) return {.kind = detail::Argument::Kind::null};
  return {.kind = detail::Argument::Kind::buffer, .type = table_->type, .region = table_.get()};
}

}  // namespace ferry::ops
