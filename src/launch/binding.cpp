#include "launch/binding.hpp"

#include <algorithm>
#include <numeric>

#include "core/text.hpp"

namespace ferry::launch {
namespace {

using backend::Parameter;
using backend::Signature;

[[noreturn]] void refuse_for(const Signature& signature, const std::string& problem,
                             const std::string& advice) {
  refuse(fmt::format("{}\n  in {}", problem, to_string(signature)), advice);
}

std::optional<std::size_t> find_parameter(const Signature& signature, const std::string& name) {
  const auto found = std::ranges::find(signature.parameters, name, &Parameter::name);
  if (found == signature.parameters.end()) return {};
  return found - signature.parameters.begin();
}

/// Returns the Levenshtein distance, ignoring case.
std::size_t distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t changed = diagonal + ((letter | ' ') == (b[j - 1] | ' ') ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({changed, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

[[noreturn]] void refuse_name(const Signature& signature, const std::string& name,
                              std::vector<std::string> open) {
  if (open.empty()) refuse_for(signature, "there is no parameter " + name, "Leave it out.");
  const std::string nearest =
      std::ranges::min(open, {}, [&](const std::string& other) { return distance(name, other); });
  refuse_for(signature, "there is no parameter " + name, fmt::format("Did you mean {}?", nearest));
}

const Assignment* find_assignment(const std::vector<Assignment>& assignments,
                                  const std::string& name) {
  const auto found = std::ranges::find(assignments, name, &Assignment::name);
  return found == assignments.end() ? nullptr : &*found;
}

LaunchValue bind(const Signature& signature, const Parameter& parameter, const std::string& text,
                 std::uint64_t seed) {
  // The seed depends on the name, so that an array keeps its data when other parameters change.
  for (const char letter : parameter.name)
    seed = (seed ^ static_cast<unsigned char>(letter)) * 0x100000001B3;
  try {
    return parse_value(text, parameter, seed);
  } catch (const Error& error) {
    Error::Details details = error.details();
    details.problem =
        fmt::format("{}: {}\n  in {}", to_string(parameter), details.problem, to_string(signature));
    throw Error(details);
  }
}

/// Gives the reference the kernel's value, converted if need be: it may well use a wider type.
LaunchValue share(const Signature& reference, const Parameter& parameter, const Parameter& original,
                  LaunchValue value) {
  const Lanes lanes(parameter);
  const Lanes own(original);
  bool fits = parameter.role == original.role;
  if (fits && value.array && !lanes.is_opaque && !own.is_opaque && lanes.type != own.type) {
    value.array = value.kind == LaunchValue::Kind::output
                      ? NdArray(lanes.type, value.array->shape())
                      : value.array->converted(lanes.type);
    fits = value.array.has_value();
  }
  if (fits) return value;
  refuse_for(reference,
             fmt::format("the reference's {} cannot take the value of {}", to_string(parameter),
                         to_string(original)),
             "Give the parameters that the two kernels share the same names and types.");
}

}  // namespace

std::vector<Assignment> parse_assignments(const std::vector<std::string>& words,
                                          const Signature& signature, const Signature* reference) {
  std::vector<Assignment> assignments;
  for (const std::string& word : words) {
    const std::size_t sign = word.find('=');
    if (sign == 0 || sign == std::string::npos)
      refuse_for(signature, fmt::format("{:?} names no parameter", word),
                 "Write each as NAME=VALUE.");
    const std::string name = word.substr(0, sign);
    if (find_assignment(assignments, name))
      refuse_for(signature, name + " is given twice", "Leave one out.");
    assignments.push_back({name, word.substr(sign + 1)});
  }
  std::vector<std::string> open;
  for (const Parameter& parameter : signature.parameters) {
    if (!find_assignment(assignments, parameter.name)) open.push_back(parameter.name);
  }
  for (const auto& [name, text] : assignments) {
    if (!find_parameter(signature, name) && !(reference && find_parameter(*reference, name)))
      refuse_name(signature, name, open);
  }
  return assignments;
}

std::size_t position_of(const Signature& signature, const std::string& name) {
  return find_parameter(signature, name).value_or(signature.parameters.size());
}

std::vector<LaunchValue> bind_values(const Signature& signature,
                                     const std::vector<Assignment>& assignments,
                                     std::uint64_t seed) {
  std::vector<std::string> missing;
  std::vector<std::string> examples;
  for (const Parameter& parameter : signature.parameters) {
    if (find_assignment(assignments, parameter.name)) continue;
    missing.push_back(parameter.name);
    examples.push_back(parameter.name + "=" + example_for(parameter));
  }
  if (!missing.empty()) {
    refuse_for(signature, fmt::format("no value is given for {}", join(missing)),
               fmt::format("Add something like {}", join(examples, " ")));
  }
  std::vector<LaunchValue> values;
  for (const Parameter& parameter : signature.parameters)
    values.push_back(
        bind(signature, parameter, find_assignment(assignments, parameter.name)->text, seed));
  return values;
}

ReferenceBinding bind_reference(const Signature& reference, const Signature& signature,
                                const std::vector<LaunchValue>& values,
                                const std::vector<Assignment>& assignments, std::uint64_t seed) {
  const auto unnamed = std::ranges::find_if(reference.parameters, [&](const Parameter& parameter) {
    return !find_assignment(assignments, parameter.name);
  });
  const bool by_name = unnamed == reference.parameters.end();
  if (!by_name && reference.parameters.size() != values.size()) {
    refuse_for(reference, fmt::format("no value is given for the reference's {}", unnamed->name),
               fmt::format("Name it as in {}, or add {}={}", to_string(signature), unnamed->name,
                           example_for(*unnamed)));
  }
  ReferenceBinding binding{{}, std::vector<std::optional<std::size_t>>(values.size())};
  for (const Parameter& parameter : reference.parameters) {
    const std::size_t own = binding.values.size();
    if (const std::optional<std::size_t> other =
            by_name ? find_parameter(signature, parameter.name) : own) {
      binding.counterparts[*other] = own;
      binding.values.push_back(
          share(reference, parameter, signature.parameters[*other], values[*other]));
    } else {
      binding.values.push_back(
          bind(reference, parameter, find_assignment(assignments, parameter.name)->text, seed));
    }
  }
  return binding;
}

}  // namespace ferry::launch
