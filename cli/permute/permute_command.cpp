#include "cli/permute/permute_command.hpp"

#include <fmt/core.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "ndarray/ndarray.hpp"
#include "ndarray/permute_file.hpp"

namespace ferry::cli {
namespace {

struct PermuteRequest {
  std::string in;
  std::string out;
  std::optional<std::string> axes;
  std::optional<std::string> type;
  std::optional<std::string> scale;
  std::optional<std::string> offset;
  std::optional<std::int64_t> axis;
};

std::vector<double> parse_numbers(std::string_view option, const std::string& list) {
  std::vector<double> numbers;
  for (const std::string& part : split(list, ',')) {
    const std::string word = trim(part);
    const char* const end = word.data() + word.size();
    const auto [rest, error] = std::from_chars(word.data(), end, numbers.emplace_back());
    if (error != std::errc() || rest != end)
      refuse(fmt::format("{} holds {:?}, which is no number", option, word),
             "Write one as in 0.5, or several as in 0.5,2,1e-3.");
  }
  if (numbers.empty()) refuse(fmt::format("{} holds no number", option));
  return numbers;
}

std::optional<FileConversion> conversion_of(const PermuteRequest& request) {
  if (request.axis && !request.scale && !request.offset)
    refuse("--axis is for a list of --scale or --offset", "To reorder the axes, use --axes.");
  if (!request.type && !request.scale && !request.offset) return {};
  FileConversion conversion{{},
                            {parse_numbers("--scale", request.scale.value_or("1")),
                             parse_numbers("--offset", request.offset.value_or("0"))}};
  if (request.type) conversion.type = parse_type(*request.type);
  if (request.axis) conversion.how.axis = *request.axis;
  if (!request.axis &&
      (conversion.how.scale.values().size() > 1 || conversion.how.offset.values().size() > 1))
    refuse("a list of scales or offsets needs --axis, to say which of the input's axes it is for");
  return conversion;
}

/// The default is the CPU, which does the whole job faster than the data could reach an
/// accelerator.
std::string device_or_default(const std::string& device) {
  if (!device.empty()) return device;
  return environment("FERRY_DEVICE").empty() ? "cpu" : "auto";
}

/// As NumPy prints a type.
std::string name_of_type(const std::string& code) {
  const std::optional<NumberType> type = type_of_code(code);
  return type && !code.starts_with('>') ? std::string(to_string(*type)) : code;
}

Json to_json(const std::string& path, const Shape& shape) {
  return {{"path", path}, {"shape", std::vector(shape.begin(), shape.end())}};
}

Status permute(const std::string& device_id, const PermuteRequest& request, const Output& output) {
  const std::optional<Axes> axes =
      request.axes ? std::optional(parse_axes(*request.axes)) : std::nullopt;
  const std::optional<FileConversion> conversion = conversion_of(request);
  const std::string in = request.in == "-" ? "/dev/stdin" : request.in;
  const std::string out = request.out == "-" ? "/dev/stdout" : request.out;
  const bool is_piped = is_standard_output(out);
  if (is_piped && output.takes_stdout())
    refuse("the array and the report cannot both go to standard output");

  const Device device = Device::open(device_or_default(device_id));
  const PermutedFile done = permute_file(device, in, out, axes, conversion);
  if (done.left_bytes_unread) {
    fmt::print(stderr, "ferry: {} has more bytes after its first array, which were left out\n",
               request.in);
  }
  if (!is_piped) {
    output.line(fmt::format("{}: {} of {}, from {}", request.out, to_string(done.out.shape),
                            name_of_type(done.out.type), to_string(done.in.shape)));
  }
  output.report({{"device", device.id()},
                 {"dtype", name_of_type(done.out.type)},
                 {"axes", std::vector(done.axes.begin(), done.axes.end())},
                 {"input", to_json(request.in, done.in.shape)},
                 {"output", to_json(request.out, done.out.shape)}});
  return Status::ok;
}

class PermuteCommand final : public Command {
 public:
  PermuteCommand()
      : Command({"permute", "Permute the axes of a .npy file, and convert its numbers",
                 "ferry permute nhwc.npy nchw.npy --axes 0,3,1,2"}) {}

  Options options() override {
    using enum Option::Constraint;
    return {
        device_option(device_),
        json_option(),
        {"in", &request_.in, "PATH", "The array to read; - is standard input", required},
        {"out", &request_.out, "PATH", "Where to write it; this may be the input, or -", required},
        {"--axes", &request_.axes, "LIST", "As in numpy.transpose; the default reverses them"},
        {"--type", &request_.type, "TYPE", "Convert to this type, such as float16"},
        {"--scale", &request_.scale, "LIST", "Multiply by this number, or by one for each index"},
        {"--offset", &request_.offset, "LIST", "Then add this number, or one for each index"},
        {"--axis", &request_.axis, "AXIS",
         "The input's axis that a list of scales or offsets is for"}};
  }

  Words files() const override { return {request_.in, request_.out}; }

  int run(const Output& output) override {
    return run_in_child([&] { return permute(device_, request_, output); }, output);
  }

 private:
  std::string device_;
  PermuteRequest request_;
};

}  // namespace

std::unique_ptr<Command> make_permute_command() { return std::make_unique<PermuteCommand>(); }

}  // namespace ferry::cli
