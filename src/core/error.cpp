#include <ferry/error.hpp>
#include <ferry/size.hpp>
#include <utility>

#include "core/fail.hpp"
#include "core/unicode.hpp"

namespace ferry {
namespace {

std::string message(const Error::Details& details) {
  std::string text = details.device.empty() ? "" : details.device + ": ";
  text += details.problem;
  if (!details.code.empty()) text += " (" + details.code + ")";
  if (!details.advice.empty()) text += "\n" + details.advice;
  return printable(text);  // The text may quote a source file or a name that the user gave.
}

}  // namespace

Error::Error(Details details)
    : std::runtime_error(message(details)),
      details_(std::make_shared<const Details>(std::move(details))) {}

void fail(Error::Kind kind, std::string problem, std::string advice) {
  throw Error({.kind = kind, .problem = std::move(problem), .advice = std::move(advice)});
}

void refuse(std::string problem, std::string advice) {
  fail(Error::Kind::bad_argument, std::move(problem), std::move(advice));
}

std::size_t checked_product(std::size_t a, std::size_t b, std::string_view what) {
  std::size_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) {
    refuse(fmt::format("{} overflows: {} x {} does not fit in 64 bits", what, a, b));
  }
  return product;
}

void detail::refuse_negative(std::int64_t size) {
  refuse(fmt::format("a size or an offset is negative: {}", size),
         "If it was computed in an int, it may have overflowed.");
}

}  // namespace ferry
