#include "cli/compare/compare_command.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/compare/comparison_options.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace ferry::cli {
namespace {

struct CompareRequest {
  std::string got;
  std::string want;
  std::string shape;
  std::string type;
};

Status compare(const CompareRequest& request, const ComparisonOptions& options,
               const Output& output) {
  const std::optional<Tolerance> tolerance = options.tolerance();
  options.check_picture({request.got, request.want});
  const auto raw_type =
      request.type.empty() ? std::nullopt : std::optional(parse_type(request.type));
  const auto read = [&](const std::string& path) {
    NdArray array = read_array(path == "-" ? "/dev/stdin" : path, raw_type);
    if (raw_type) array = array.with_bits_as(*raw_type);
    return request.shape.empty() ? array : array.reshaped(parse_shape(request.shape));
  };
  const NdArray got = read(request.got);
  const NdArray want = read(request.want);
  const ArrayPair pair(got, want, tolerance);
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

class CompareCommand final : public Command {
 public:
  CompareCommand()
      : Command({"compare", "Say whether two arrays match, and why not",
                 "ferry compare got.npy want.npy --picture difference.png"}) {}

  Options options() override {
    using enum Option::Constraint;
    Options all{{"got", &request_.got, "PATH", "The result, as a .npy file", required},
                {"want", &request_.want, "PATH", "What it should be", required}};
    comparison_.add_to(all);
    all.insert(
        all.end(),
        {{"--shape", &request_.shape, "SHAPE", "Treat both arrays as this shape, such as 64x48"},
         {"--type", &request_.type, "TYPE", "The element type of a raw file, such as float32"},
         json_option()});
    return all;
  }

  Words files() const override { return {request_.got, request_.want, comparison_.picture}; }

  int run(const Output& output) override {
    return static_cast<int>(compare(request_, comparison_, output));
  }

 private:
  CompareRequest request_;
  ComparisonOptions comparison_;
};

}  // namespace

std::unique_ptr<Command> make_compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace ferry::cli
