#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "reports.hpp"

namespace ferry::cli {

Status compare(const CompareRequest& request, const ComparisonOptions& options,
               const Output& output) {
  const std::optional<Tolerance> tolerance = options.tolerance();
  options.check_picture({request.got, request.want});
  const auto raw_type =
      request.type.empty() ? std::nullopt : std::optional(tools::parse_type(request.type));
  const auto read = [&](const std::string& path) {
    tools::Array array = tools::read_array(path == "-" ? "/dev/stdin" : path, raw_type);
    if (raw_type) array = array.with_bits_as(*raw_type);
    return request.shape.empty() ? array : array.reshaped(tools::parse_shape(request.shape));
  };
  const tools::Array got = read(request.got);
  const tools::Array want = read(request.want);
  const tools::ArrayPair pair(got, want, tolerance);
  const Report report = pair.compare();

  if (got.type() != want.type()) {
    output.line(fmt::format("got {} and want {}, compared as {}", to_string(got.type()),
                            to_string(want.type()), to_string(report.type)));
  }
  output.line("", to_string(report));
  options.finish(pair, output);
  output.report(to_json(report));
  return report ? Status::ok : Status::wrong_result;
}

}  // namespace ferry::cli
