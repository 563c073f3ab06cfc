#include "cli/embed/embed_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "runtime/build_ahead.hpp"

namespace ferry::cli {
namespace {

struct EmbedRequest {
  detail::AheadRequest ahead;
  std::string name;
  std::string folder;
  std::optional<std::string> cuda;
};

void require_identifier(const std::string& name) {
  const auto fits = [](unsigned char c) { return c == '_' || std::isalnum(c) != 0; };
  if (name.empty() || is_digit(name.front()) || !std::ranges::all_of(name, fits))
    refuse(fmt::format("{:?} cannot be the name of a variable", name));
}

std::vector<int> parse_architectures(const std::string& list) {
  std::vector<int> architectures;
  for (const std::string& word : split(list == "none" ? "" : list, ',')) {
    const char* const end = word.data() + word.size();
    const auto [stop, error] = std::from_chars(word.data(), end, architectures.emplace_back());
    if (stop != end || error != std::errc{})
      refuse(fmt::format("{:?} is no CUDA architecture", word), "Write them as in 80,90, or none.");
  }
  return architectures;
}

/// Each byte is an escape or a letter, so nothing in a kernel's text can end the literal.
std::string as_literal(std::string_view bytes) {
  constexpr std::size_t line_bytes = 64;
  std::string literal;
  for (std::size_t at = 0; at < bytes.size(); at += line_bytes) {
    literal += "\n  \"";
    for (const char c : bytes.substr(at, line_bytes)) {
      const auto byte = static_cast<unsigned char>(c);
      literal += std::isalpha(byte) != 0 ? std::string(1, c) : fmt::format("\\{:o}", byte);
    }
    literal += '"';
  }
  return literal;
}

std::string for_make(const std::filesystem::path& path) {
  std::string escaped;
  for (const char c : absolute(path).string()) {
    if (c == ' ' || c == '#' || c == '$') escaped += c == '$' ? '$' : '\\';
    escaped += c;
  }
  return escaped;
}

Status embed(EmbedRequest request, const Output& output) {
  require_identifier(request.name);
  if (request.cuda) request.ahead.cuda_architectures = parse_architectures(*request.cuda);
  const std::filesystem::path stem = std::filesystem::path(request.folder) / request.name;
  // The .ferry infix keeps clear of the user's files, since these are overwritten without asking.
  const auto path_of = [&](const char* extension) { return stem.string() + ".ferry." + extension; };
  const detail::BuiltAhead built = detail::build_ahead(request.ahead);
  const std::string bytes = encode(built.bundle);

  std::string rule = for_make(path_of("cpp")) + ": " + for_make(request.ahead.path);
  for (const std::string& header : built.bundle.unit.header_paths()) rule += " " + for_make(header);
  write_file(path_of("d"), rule, "\n");
  write_file(path_of("hpp"), fmt::format("#pragma once\n\n#include <ferry/program.hpp>\n\n"
                                         "extern const ferry::BuiltKernels {};\n",
                                         request.name));
  write_file(
      path_of("cpp"),
      fmt::format(
          "#include \"{0}.ferry.hpp\"\n\n#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
          "constinit const ferry::BuiltKernels {0}{{{{{1}, {2}}}}};\n",
          request.name, as_literal(bytes), bytes.size()));

  std::vector<std::string> targets = built.targets;
  targets.emplace_back("OpenCL as source");
  output.line(
      fmt::format("{}: {}, for {}", request.name, format_bytes(bytes.size()), join(targets)));
  if (!built.cuda_absence.empty()) output.line("It has no code for CUDA: " + built.cuda_absence);
  return Status::ok;
}

class EmbedCommand final : public Command {
 public:
  EmbedCommand()
      : Command({"embed", "Build a kernel file into C++, so that running it needs no compiler",
                 "ferry embed blur.cu --name blur_kernels --out build"}) {}

  Options options() override {
    using enum Option::Constraint;
    CompileOptions& compile = request_.ahead.options;
    return {{"file", &request_.ahead.path, "FILE", "The kernels", required},
            {"--name", &request_.name, "NAME",
             "The name of the variable, and of the files NAME.ferry.cpp, .hpp and .d", required},
            {"--out", &request_.folder, "DIR", "The folder for those files", required},
            {"--cuda", &request_.cuda, "LIST",
             "Architectures such as 80,90, or none; the default is all"},
            {"--instance", &compile.instances, "KERNEL",
             "An instance of a template, such as scale<float>"},
            {"-I", &compile.include_dirs, "DIR", "Where to look for headers"},
            {"-D", &compile.defines, "NAME=VALUE", "Define a macro"},
            {"--flag", &compile.flags, "FLAG", "Pass this flag to each compiler"}};
  }

  int run(const Output& output) override {
    return run_in_child([&] { return embed(request_, output); }, output);
  }

 private:
  EmbedRequest request_;
};

}  // namespace

std::unique_ptr<Command> make_embed_command() { return std::make_unique<EmbedCommand>(); }

}  // namespace ferry::cli
