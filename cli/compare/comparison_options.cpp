#include "cli/compare/comparison_options.hpp"

#include <nlohmann/json.hpp>

#include "core/files.hpp"
#include "ndarray/picture.hpp"

namespace ferry::cli {
namespace {

/// JSON has no NaN, infinity or complex number, so those are text.
Json to_json(comparison::Value value, NumberType type) {
  const std::string text = comparison::format_value(value, type);
  const Json number = Json::parse(text, nullptr, false);
  return number.is_number() ? number : Json(text);
}

Json to_json(const std::optional<Mismatch>& mismatch, NumberType type) {
  if (!mismatch) return nullptr;
  return {{"index", mismatch->index},
          {"coordinates", mismatch->coordinates},
          {"got", to_json({mismatch->got, mismatch->got_imaginary}, type)},
          {"want", to_json({mismatch->want, mismatch->want_imaginary}, type)}};
}

}  // namespace

void ComparisonOptions::add_to(Options& options) {
  options.insert(options.end(),
                 {{"--exact", &is_exact, "", "Require floats to be exactly equal"},
                  {"--ulp", &ulps, "N", "Allow this many units in the last place"},
                  {"--rtol", &relative, "X", "Allow this error, relative to the expected value"},
                  {"--atol", &absolute, "X", "Allow this absolute error as well"},
                  {"--picture", &picture, "PATH", "Draw got, expected and difference in a PNG"}});
}

std::optional<Tolerance> ComparisonOptions::tolerance() const {
  const bool is_given = ulps || relative || absolute;
  if (is_exact && is_given) refuse("--exact allows no error, and another option allows some");
  if (!is_exact && !is_given) return {};
  for (const double bound :
       {relative.value_or(0), absolute.value_or(0), static_cast<double>(ulps.value_or(0))}) {
    if (!std::isfinite(bound) || bound < 0)
      refuse(fmt::format("a tolerance must be finite and not negative, and one is {}", bound));
  }
  return Tolerance{relative.value_or(0), absolute.value_or(0),
                   static_cast<std::uint64_t>(ulps.value_or(0))};
}

void ComparisonOptions::check_picture(const std::vector<std::string>& files) const {
  if (picture.empty()) return;
  check_output(picture, StandardOutput::holds_text);
  for (const std::string& file : files) {
    if (is_same_file(file, picture))
      refuse("the picture would replace " + file, "Give --picture another path.");
  }
  std::error_code ignored;
  if (std::filesystem::is_regular_file(picture, ignored) && is_npy(picture))
    refuse(fmt::format("the picture would replace {}, which is an array", picture));
}

void ComparisonOptions::finish(const ArrayPair& pair, const Output& output) const {
  if ((ulps || relative || absolute) && format_of(pair.got.type()).is_integer())
    output.line("note: ", "integers are compared exactly, whatever the tolerance");
  if (picture.empty()) return;
  if (pair.got.size() == pair.want.size() && pair.got.size() != 0)
    return write_file(picture, draw_picture(pair));
  fmt::print(stderr, "ferry: no picture is drawn of arrays that are empty or differ in size\n");
}

Json to_json(const Report& report) {
  Json region = Json::array();
  for (const auto [first, last] : report.region) region.push_back({first, last});
  return {{"match", static_cast<bool>(report)},
          {"cause", report ? Json() : Json(to_string(report.cause))},
          {"mismatches", report.mismatches},
          {"excused", report.excused},
          {"dtype", to_string(report.type)},
          {"got_shape", std::vector(report.got_shape.begin(), report.got_shape.end())},
          {"want_shape", std::vector(report.want_shape.begin(), report.want_shape.end())},
          {"first", to_json(report.first, report.type)},
          {"worst", to_json(report.worst, report.type)},
          {"region", region},
          {"particulars", report.particulars},
          {"advice", report.advice},
          {"map", report.map}};
}

}  // namespace ferry::cli
