#include "support/expect.hpp"

namespace test {
namespace {

/// Where a line is wrapped depends on the length of the paths in it.
std::string unwrapped(std::string_view text) {
  std::string line(text);
  for (std::size_t at = 0; (at = line.find("\n ", at)) != std::string::npos;)
    line.replace(at, line.find_first_not_of(' ', at + 1) - at, " ");
  return line;
}

}  // namespace

testing::AssertionResult says(std::string_view text,
                              std::initializer_list<std::string_view> phrases) {
  const std::string line = unwrapped(text);
  for (const std::string_view phrase : phrases) {
    if (text.find(phrase) == std::string_view::npos && line.find(phrase) == std::string::npos) {
      return testing::AssertionFailure() << '"' << phrase << "\" is not in:\n" << text;
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult fails(const std::function<void()>& call, Kind kind,
                               std::initializer_list<std::string_view> phrases) {
  try {
    call();
  } catch (const ferry::Error& error) {
    if (error.kind() == kind) return says(error.what(), phrases);
    return testing::AssertionFailure()
           << "it threw kind " << static_cast<int>(error.kind()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "it did not throw";
}

}  // namespace test
