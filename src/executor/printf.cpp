#include "executor/printf.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core/arithmetic.hpp"
#include "core/text.hpp"

namespace ferry::executor {
namespace {

/// Returns whether the flags, width, precision and length of a conversion come in that order.
bool is_well_formed(std::string_view rest) {
  const auto skip = [&](std::string_view set) {
    rest.remove_prefix(std::min(rest.find_first_not_of(set), rest.size()));
  };
  const auto skip_number = [&] {
    rest.starts_with('*') ? rest.remove_prefix(1) : skip("0123456789");
  };
  skip("%#-+ 0");
  skip_number();
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    skip_number();
  }
  skip("hlLzjt");
  return rest.empty();
}

class Formatter {
 public:
  explicit Formatter(const std::byte* arguments) : arguments_(arguments) {}

  Printed format(std::string_view rest) {
    for (std::size_t at = 0; (at = rest.find('%')) != npos;) {
      printed_.text += rest.substr(0, at);
      rest.remove_prefix(at);
      const std::size_t end = rest.find_first_not_of("#-+ 0123456789.*hlLzjt", 1);
      if (end == npos) break;
      convert(rest.substr(0, end), rest[end]);
      rest.remove_prefix(end + 1);
    }
    printed_.text += rest;
    return std::move(printed_);
  }

 private:
  template <class Value>
  Value next() {
    ++printed_.argument_count;
    offset_ = round_up(offset_, sizeof(Value)) + sizeof(Value);
    Value value{};
    std::memcpy(&value, arguments_ + offset_ - sizeof value, sizeof value);
    return value;
  }

  void append(const std::string& conversion, auto value) {
    const int length = std::snprintf(nullptr, 0, conversion.c_str(), value);
    if (length <= 0) return;
    std::string& text = printed_.text;
    const auto count = static_cast<std::size_t>(length);
    text.resize(text.size() + count);
    std::snprintf(&text[text.size() - count], count + 1, conversion.c_str(), value);
  }

  /// Formats one conversion. `start` is its text from the % up to, but not including, `letter`.
  void convert(std::string_view start, char letter) {
    if (!is_well_formed(start)) {
      printed_.text += std::string(start) + letter;
      return;
    }
    std::string plain;
    for (const char c : start) {
      if (c == '*') plain += std::to_string(next<int>());
      if (!contains("*lLzjt", {&c, 1})) plain += c;
    }
    // A negative precision counts as none.
    if (const std::size_t dot = plain.find(".-"); dot != npos) plain.erase(dot);
    const auto is_among = [&](std::string_view letters) { return contains(letters, {&letter, 1}); };
    if (is_among("diouxX") && start.find_first_of("lLzjt") != npos) {
      append(plain + "ll" + letter, next<long long>());
    } else if (is_among("diouxXc")) {
      append(plain + letter, next<int>());
    } else if (is_among("aAeEfFgG")) {
      append(plain + letter, next<double>());
    } else if (letter == 'p') {
      append(plain + letter, next<const void*>());
    } else if (letter == 's') {
      append_string(plain, next<const char*>());
    } else {
      printed_.text += letter == '%' ? "%" : std::string(start) + letter;
    }
  }

  void append_string(const std::string& start, const char* text) {
    append(start + 's', text ? text : "(null)");
    if (!text) return;
    // With a precision, the string need not be null-terminated.
    const std::size_t dot = start.find('.');
    const std::size_t most = dot == npos ? npos : std::strtoul(&start[dot + 1], nullptr, 10);
    if (most != 0) printed_.strings.emplace_back(text, std::min(strnlen(text, most) + 1, most));
  }

  const std::byte* arguments_;
  std::size_t offset_ = 0;
  Printed printed_;
};

}  // namespace

Printed format_packed(const char* format, const std::byte* arguments) {
  return Formatter(arguments).format(format);
}

}  // namespace ferry::executor
