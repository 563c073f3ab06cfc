#include "support/expect.hpp"

namespace test {

testing::AssertionResult says(std::string_view text,
                              std::initializer_list<std::string_view> phrases) {
  for (const std::string_view phrase : phrases) {
    if (text.find(phrase) == std::string_view::npos) {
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
