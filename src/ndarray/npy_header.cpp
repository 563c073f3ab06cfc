#include <algorithm>
#include <charconv>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "ndarray/npy.hpp"

namespace ferry {
namespace {

/// Reads the few Python literals that a header can hold.
class Literals {
 public:
  explicit Literals(std::string_view text) : text_(text) {}

  bool take(std::string_view token) {
    skip_space();
    if (!text_.substr(at_).starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) refuse_without(fmt::format("`{}`", token));
  }

  void expect_end() {
    skip_space();
    if (at_ != text_.size()) refuse_without("its end");
  }

  /// Calls `item` for each entry of a list, up to `closing`. A trailing comma is allowed.
  void items(std::string_view closing, const auto& item) {
    while (!take(closing)) {
      item();
      if (!take(",")) return expect(closing);
    }
  }

  std::string_view string() {
    take("u");  // From Python 2.
    const std::size_t end =
        take("'") || take("\"") ? text_.find(text_[at_ - 1], at_) : std::string_view::npos;
    if (end == std::string_view::npos) refuse_without("a string");
    const std::size_t start = std::exchange(at_, end + 1);
    return text_.substr(start, end - start);
  }

  bool boolean() {
    if (take("True")) return true;
    if (!take("False")) refuse_without("True or False");
    return false;
  }

  std::size_t extent() {
    skip_space();
    std::size_t value = 0;
    const auto [end, error] =
        std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
    if (error != std::errc()) refuse_without("an extent from 0 to 2^64 - 1");
    at_ = static_cast<std::size_t>(end - text_.data());
    take("L");  // From Python 2.
    return value;
  }

 private:
  void skip_space() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }

  [[noreturn]] void refuse_without(std::string_view wanted) const {
    refuse(fmt::format("its header is damaged: expected {} at character {}", wanted, at_ + 1));
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

bool is_size_of(char kind, std::size_t size) {
  switch (kind) {
    case 'b': return size == 1;
    case 'i':
    case 'u': return size == 1 || size == 2 || size == 4 || size == 8;
    case 'f': return size == 2 || size == 4 || size == 8 || size == 12 || size == 16;
    case 'c': return size == 8 || size == 16 || size == 24 || size == 32;
    case 'm':
    case 'M': return size == 8;
    default: return contains("SUV", {&kind, 1}) && size < gib;
  }
}

/// Dates and time spans name their unit, as in <M8[ns].
bool is_unit(std::string_view text) {
  const auto is_plain = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; };
  return text.size() > 2 && text.size() < 24 && text.starts_with('[') && text.ends_with(']') &&
         std::ranges::all_of(text.substr(1, text.size() - 2), is_plain);
}

void read_type(Literals& literals, NpyHeader& header) {
  if (literals.take("[") || literals.take("(")) {
    fail(Error::Kind::unsupported, "it holds a structured array",
         "Save each field as an array of its own.");
  }
  const std::string_view given = literals.string();
  std::string_view code = given.substr(given.find_first_of("<>|=") == 0 ? 1 : 0);
  if (code.starts_with('O')) {
    fail(Error::Kind::unsupported, "it holds pickled Python objects",
         "Convert it to a type of number with astype().");
  }
  if (code == "?") code = "b1";
  const char kind = code.empty() ? ' ' : code.front();
  const char* const end = code.data() + code.size();
  std::size_t size = 0;
  const auto [rest, error] = std::from_chars(std::min(code.data() + 1, end), end, size);
  const bool ends_well = rest == end || ((kind == 'm' || kind == 'M') && is_unit({rest, end}));
  if (error != std::errc() || !is_size_of(kind, size) || !ends_well) {
    fail(Error::Kind::unsupported,
         fmt::format("its element type {:?} is none that Ferry reads, such as <f4",
                     given.substr(0, 40)));
  }
  header.element_bytes = kind == 'U' ? 4 * size : size;
  const bool has_order = header.element_bytes > 1 && kind != 'S' && kind != 'V';
  header.type = fmt::format("{}{}", !has_order ? '|' : given.starts_with('>') ? '>' : '<', code);
}

}  // namespace

NpyHeader parse_npy_header(std::string_view text) {
  Literals literals(text);
  NpyHeader header;
  std::vector<std::string> missing{"descr", "fortran_order", "shape"};
  literals.expect("{");
  literals.items("}", [&] {
    const std::string_view key = literals.string();
    literals.expect(":");
    if (std::erase(missing, key) == 0) {
      refuse(fmt::format("its header is damaged: the key {:?} is unknown or repeated",
                         key.substr(0, 40)));
    }
    if (key == "descr") read_type(literals, header);
    if (key == "fortran_order") header.is_fortran_order = literals.boolean();
    if (key == "shape") {
      literals.expect("(");
      literals.items(")", [&] { header.shape.push_back(literals.extent()); });
    }
  });
  literals.expect_end();
  if (!missing.empty()) refuse("its header is damaged: it lacks " + join(missing));
  return header;
}

std::string format_npy_header(const NpyHeader& header) {
  std::vector<std::string> extents;
  for (const std::size_t extent : header.shape) extents.push_back(std::to_string(extent));
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}{}), }}",
                                 header.type, header.is_fortran_order ? "True" : "False",
                                 join(extents), extents.size() == 1 ? "," : "");
  // NumPy leaves room for the outermost extent to grow, and starts the data at a multiple of 64.
  constexpr std::size_t extent_digits = 21;
  constexpr std::size_t prefix_bytes = 10;
  if (!extents.empty()) {
    text.append(extent_digits - (header.is_fortran_order ? extents.back() : extents.front()).size(),
                ' ');
  }
  text.append(64 - (prefix_bytes + text.size() + 1) % 64, ' ').push_back('\n');
  return fmt::format("\x93NUMPY\x01{:c}{:c}{:c}{}", '\0', static_cast<char>(text.size() % 256),
                     static_cast<char>(text.size() / 256), text);
}

}  // namespace ferry
