#include "backends/cuda/probe.hpp"

#include <array>
#include <charconv>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry::backend {
namespace {

Parameter read_parameter(std::string_view type_name, std::string_view facts) {
  std::array<std::size_t, 5> numbers{};
  for (std::size_t& number : numbers) {
    facts.remove_prefix(std::min(facts.find_first_of("0123456789"), facts.size()));
    const auto [end, error] = std::from_chars(facts.begin(), facts.end(), number);
    if (error != std::errc())
      fail(Error::Kind::system, "the compiler's answer to the probe is cut short");
    facts = {end, facts.end()};
  }
  const auto [role, is_const, kind, size, alignment] = numbers;
  return {.role = static_cast<Parameter::Role>(role),
          .type_name = std::string(type_name),
          .type = {static_cast<ElementType::Kind>(kind), size},
          .alignment = alignment,
          .is_const = is_const != 0};
}

}  // namespace

std::vector<Parameter> read_probe(std::string_view answer) {
  constexpr std::string_view opening = "ferry_probe::Parameter<";
  constexpr std::string_view marker = ", ferry_probe::End";
  std::vector<Parameter> parameters;
  while (contains(answer, opening)) {
    answer.remove_prefix(answer.find(opening) + opening.size());
    const std::size_t end = std::min(answer.find(marker), answer.size());
    parameters.push_back(read_parameter(answer.substr(0, end), answer.substr(end)));
  }
  return parameters;
}

}  // namespace ferry::backend
