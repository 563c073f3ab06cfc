#include "launch/values.hpp"

#include <algorithm>
#include <random>

#include "core/arithmetic.hpp"
#include "core/text.hpp"
#include "core/thread_pool.hpp"

namespace ferry::launch {
namespace {

using backend::Parameter;
using Kind = LaunchValue::Kind;

/// Parses a number as C writes it, with any suffix.
std::optional<long double> parse_number(const std::string& text) {
  if (text == "true" || text == "false") return text == "true";
  char* end = nullptr;
  const long double number = std::strtold(text.c_str(), &end);
  const std::string_view suffix(end);
  if (end == text.c_str() || suffix.size() > 3 ||
      suffix.find_first_not_of("fFuUlL") != std::string::npos)
    return {};
  return number;
}

struct Span {
  long double low;
  long double high;
};

Span parse_span(const std::string& text, NumberType type) {
  const std::size_t dots = text.find("..");
  const std::optional<long double> low = parse_number(text.substr(0, dots));
  const std::optional<long double> high = parse_number(text.substr(dots + 2));
  std::array<std::byte, 16> ignored{};
  const auto fits = [&](long double end) {
    return std::isfinite(end) && store_if_fits(type, end, ignored.data());
  };
  if (!low || !high || *low > *high || !fits(*low) || !fits(*high))
    refuse(fmt::format("{} is no range of {}", text, to_string(type)), "Write one as 0..9.");
  return {*low, *high};
}

/// Each piece has a stream of its own, so that the data does not depend on the number of threads.
void fill_randomly(const NdArray& array, std::optional<Span> asked, std::uint64_t seed) {
  const NumberFormat& format = format_of(array.type());
  const Span span = asked.value_or(
      Span{0, format.is_integer() && array.type() != NumberType::boolean ? 99.0L : 1.0L});
  parallel_pieces(array.size(), 64 * kib, [&](std::size_t first, std::size_t last) {
    std::seed_seq words{seed, seed >> 32, first / (64 * kib)};
    std::mt19937_64 random(words);
    const auto draw = [&] {
      const long double share = static_cast<long double>(random()) * 0x1p-64L;
      if (!format.is_integer()) return span.low + share * (span.high - span.low);
      return std::min(span.high, span.low + std::floor(share * (span.high - span.low + 1)));
    };
    for (; first < last; ++first)
      comparison::store(array.type(), {draw(), format.parts == 2 ? draw() : 0},
                        &array.bytes()[first * format.bytes]);
  });
}

/// Integers wrap round.
void fill_counting(const NdArray& array) {
  const NumberFormat& format = format_of(array.type());
  parallel_pieces(array.size(), 64 * kib, [&](std::size_t first, std::size_t last) {
    for (; first < last; ++first) {
      std::byte* const to = &array.bytes()[first * format.bytes];
      const std::size_t number = array.type() == NumberType::boolean ? first % 2 : first;
      if (format.is_integer()) {
        std::memcpy(to, &number, format.bytes);
      } else {
        comparison::store(array.type(), static_cast<long double>(number), to);
      }
    }
  });
}

bool takes(const Lanes& lanes, NumberType type) {
  const NumberFormat& own = format_of(lanes.type);
  const NumberFormat& given = format_of(type);
  const bool is_pair =
      given.parts == 2 && !own.is_integer() && given.part_bytes() == own.part_bytes();
  const bool are_bytes = own.bytes == 1 && given.bytes == 1 && !given.is_signed;
  return lanes.is_opaque || type == lanes.type || is_pair || (are_bytes && !own.is_signed);
}

/// KIND:SHAPE, and then a range or a type in either order.
LaunchValue generate(const std::vector<std::string>& words, const Parameter& parameter,
                     std::uint64_t seed) {
  const std::string& kind = words[0];
  if (words.size() < 2)
    refuse(kind + " needs a shape", fmt::format("Write {}:1024, or {}:64x48.", kind, kind));
  const Lanes lanes(parameter);
  Shape shape = parse_shape(words[1]);
  std::optional<NumberType> named;
  std::string range;
  for (const std::string& word : std::span(words).subspan(2)) {
    if (kind == "random" && contains(word, "..")) {
      range = word;
    } else {
      named = parse_type(word);
    }
  }
  if (named && !takes(lanes, *named))
    refuse(fmt::format("it takes {}, and not {}", to_string(lanes.type), to_string(*named)),
           "Leave the type out.");
  const bool needs_numbers = kind == "random" || kind == "iota" || parameter.type.size == 0;
  if (lanes.is_opaque && needs_numbers && !named) {
    refuse(fmt::format("Ferry cannot tell what numbers {} holds", parameter.type_name),
           fmt::format("Name their type, and count them in the shape, as in {}:{}:float32.", kind,
                       words[1]));
  }
  if (!named && lanes.count > 1) shape.push_back(lanes.count);

  const NdArray array(named.value_or(lanes.type), shape);
  if (kind == "zeros") std::ranges::fill(array.bytes(), std::byte{0});
  if (kind == "iota") fill_counting(array);
  if (kind == "random")
    fill_randomly(
        array, range.empty() ? std::nullopt : std::optional(parse_span(range, array.type())), seed);
  return {kind == "out" ? Kind::output : Kind::input, array};
}

/// Reads PATH or PATH:TYPE. The type converts a .npy file, or says what a raw file or an array of
/// raw bits holds.
NdArray read_file_for(const std::string& text, const Parameter& parameter) {
  const Lanes lanes(parameter);
  std::error_code ignored;
  const std::size_t colon =
      std::filesystem::exists(text, ignored) ? std::string::npos : text.rfind(':');
  const bool has_type = colon != std::string::npos && type_named(text.substr(colon + 1));
  const NumberType asked = has_type ? parse_type(text.substr(colon + 1)) : lanes.type;
  const std::string path = has_type ? text.substr(0, colon) : text;
  if (!std::filesystem::exists(path, ignored)) {
    refuse(parse_number(text) ? "it takes an array, and got a number"
                              : fmt::format("there is no file {}", path),
           "An array is a .npy or raw file, random:SHAPE, zeros:SHAPE, iota:SHAPE, out:SHAPE or "
           "null.");
  }
  const NdArray file = read_array(path, asked);
  const NdArray stored = has_type ? file.with_bits_as(asked) : file;
  const NumberType type = has_type ? asked : stored.type();
  if (!takes(lanes, type)) {
    const bool holds_bits = file.with_bits_as(lanes.type).type() != file.type();
    refuse(
        fmt::format("it takes {}, and {} holds {}", to_string(lanes.type), text, to_string(type)),
        fmt::format("To {}, write {}={}:{}.", holds_bits ? "read those as its bits" : "convert it",
                    parameter.name, path, to_string(lanes.type)));
  }
  const std::optional<NdArray> converted = stored.converted(type);
  if (!converted)
    refuse(fmt::format("{} has a value that does not fit in {}", path, to_string(type)));
  return *converted;
}

/// Returns how many numbers the user writes for a parameter. OpenCL pads a vector of three to four.
std::size_t count_of_numbers(const Parameter& parameter, const Lanes& lanes) {
  const std::optional<backend::BuiltInType> built_in = backend::built_in_type(parameter.type_name);
  const std::size_t count = lanes.count * format_of(lanes.type).parts;
  return built_in ? std::min(built_in->lanes, count) : count;
}

NdArray parse_scalar(const std::string& text, const Parameter& parameter) {
  const Lanes lanes(parameter);
  std::error_code ignored;
  if (lanes.is_opaque) {
    if (std::filesystem::exists(text, ignored)) return read_array(text, NumberType::uint8);
    refuse("it takes a struct", "Give a file with its bytes.");
  }
  const std::vector<std::string> words = split(text, ',');
  const NumberFormat& format = format_of(lanes.type);
  const std::size_t count = count_of_numbers(parameter, lanes);
  NdArray array(lanes.type, {lanes.count});
  std::ranges::fill(array.bytes(), std::byte{0});
  std::vector<long double> numbers;
  for (const std::string& word : words) {
    if (const std::optional<long double> number = parse_number(word)) numbers.push_back(*number);
  }
  if (numbers.size() != count || words.size() != count) {
    refuse(fmt::format("it takes {}, and got {:?}",
                       count == 1 ? "a number" : counted(count, "number"), text),
           fmt::format("Write {}={}.", parameter.name, example_for(parameter)));
  }
  for (std::size_t i = 0; i < count; i += format.parts) {
    const comparison::Value value(numbers[i], format.parts == 2 ? numbers[i + 1] : 0);
    if (!store_if_fits(lanes.type, value, &array.bytes()[i * format.part_bytes()]))
      refuse(fmt::format("{} does not fit in {}", words[i], to_string(lanes.type)));
  }
  return array;
}

}  // namespace

Lanes::Lanes(const Parameter& parameter) {
  const std::string& name = parameter.type_name;
  const std::optional<backend::BuiltInType> built_in = backend::built_in_type(name);
  std::optional<NumberType> number =
      detail::number_type_for(built_in && !built_in->is_number ? built_in->lane : parameter.type);
  if (built_in && contains(name, "half")) number = NumberType::float16;
  if (built_in && contains(name, "bfloat16")) number = NumberType::bfloat16;
  if (name.ends_with("complex<float>")) number = NumberType::complex64;
  if (name.ends_with("complex<double>")) number = NumberType::complex128;
  is_opaque = !number;
  type = number.value_or(NumberType::uint8);
  count = std::max<std::size_t>(parameter.type.size / format_of(type).bytes, 1);
}

LaunchValue parse_value(std::string_view given, const Parameter& parameter, std::uint64_t seed) {
  const std::string text(given);
  const std::vector<std::string> words = split(text, ':');
  const std::string kind = words.empty() ? "" : words[0];
  const std::size_t size = parameter.type.size;
  if (parameter.role == Parameter::Role::unsupported)
    fail(Error::Kind::unsupported, "Ferry passes no images, samplers, pipes or queues");
  if (parameter.role == Parameter::Role::shared) {
    if (kind != "shared" || words.size() != 2)
      refuse("it takes shared memory",
             fmt::format("Write {}=shared:256, with the number of elements.", parameter.name));
    return {.kind = Kind::shared, .shared_count = element_count(parse_shape(words[1]))};
  }
  if (parameter.role == Parameter::Role::value) {
    const NdArray array = parse_scalar(text, parameter);
    if (size != 0 && array.bytes().size() != size)
      refuse(fmt::format("it takes {}, and {} has {}", counted(size, "byte"), text,
                         array.bytes().size()));
    return {Kind::scalar, array};
  }
  if (text == "null") return {Kind::null};
  const bool is_generated = kind == "random" || kind == "zeros" || kind == "iota" || kind == "out";
  LaunchValue value = is_generated ? generate(words, parameter, seed)
                                   : LaunchValue{Kind::input, read_file_for(text, parameter)};
  if (const std::size_t bytes = value.array ? value.array->bytes().size() : 0;
      size != 0 && bytes % size != 0)
    refuse(fmt::format("the {} of {} are no whole number of {}, which has {}",
                       counted(bytes, "byte"), text, parameter.type_name, size));
  return value;
}

std::string example_for(const Parameter& parameter) {
  const Lanes lanes(parameter);
  if (parameter.role == Parameter::Role::shared) return "shared:256";
  if (parameter.role == Parameter::Role::buffer)
    return parameter.is_const ? "random:1024" : "out:1024";
  if (lanes.is_opaque) return "FILE";
  const NumberFormat& format = format_of(lanes.type);
  const std::size_t count = count_of_numbers(parameter, lanes);
  return join(std::vector<std::string>(count, !format.is_integer() ? "0.5"
                                              : format.bytes == 1  ? "1"
                                                                   : "1024"),
              ",");
}

}  // namespace ferry::launch
