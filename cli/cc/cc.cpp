#include "cli/cc/cc.hpp"

#include <unistd.h>

#include <algorithm>

#include "compiler/driver/program_build.hpp"
#include "compiler/driver/toolkit.hpp"
#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/process.hpp"
#include "core/text.hpp"

namespace ferry::cli {
namespace fs = std::filesystem;
namespace {

using Goal = compiler::BuildRequest::Goal;

std::string for_make(std::string_view path) {
  std::string escaped;
  for (const char c : path) {
    if (c == ' ' || c == '#') escaped += '\\';
    if (c == '$') escaped += '$';
    escaped += c;
  }
  return escaped;
}

std::string dependency_rule(const compiler::BuildRequest& request,
                            const compiler::ProgramBuild& build,
                            const compiler::ProgramBuild::Source& source,
                            const std::string& object) {
  std::string rule = fmt::format(
      "{}: {}", request.dependency_target.empty() ? for_make(object) : request.dependency_target,
      for_make(source.unit.name()));
  std::string phony;
  for (const std::string& header : build.headers_of(source)) {
    rule += " \\\n  " + for_make(header);
    if (request.has_phony_headers) phony += for_make(header) + ":\n";
  }
  return rule + "\n" + phony;
}

std::string default_object(const source::Unit& unit) {
  return fs::path(unit.name()).filename().replace_extension("o");
}

std::string first_of(const std::string& given, const std::string& fallback) {
  return given.empty() ? fallback : given;
}

std::string program_of(const compiler::BuildRequest& request) {
  return first_of(request.output, "a.out");
}

void write_dependencies(const compiler::BuildRequest& request,
                        const compiler::ProgramBuild& build) {
  std::string rules;
  for (const auto& source : build.sources())
    rules += dependency_rule(request, build, source, default_object(source.unit));
  const std::string path = first_of(request.dependency_file, request.output);
  path.empty() ? fmt::print("{}", rules) : write_file(path, rules);
}

void note_dependencies(const compiler::BuildRequest& request, const compiler::ProgramBuild& build,
                       const compiler::ProgramBuild::Source& source, const std::string& target) {
  if (!request.writes_dependencies) return;
  write_file(first_of(request.dependency_file, fs::path(target).replace_extension("d")),
             dependency_rule(request, build, source, target));
}

void compile_each(const compiler::BuildRequest& request, const compiler::ProgramBuild& build) {
  if (build.sources().empty()) refuse("there is no source to compile");
  if (build.sources().size() > 1 && !request.output.empty())
    refuse("-o names one object, and there are several sources");
  for (const auto& source : build.sources()) {
    const std::string object =
        first_of(request.output, request.object_folder / fs::path(default_object(source.unit)));
    write_file(object, build.object_of(source));
    note_dependencies(request, build, source, object);
  }
}

void archive(const compiler::BuildRequest& request, const compiler::ProgramBuild& build) {
  const TemporaryFolder scratch;
  const fs::path library = scratch.path() / "library.a";
  std::vector<std::string> command{first_of(find_program("ar"), "ar"), "qcs", library};
  for (const auto& source : build.sources()) {
    command.push_back(scratch.path() /
                      fmt::format("{}-{}", command.size(), default_object(source.unit)));
    write_file(command.back(), build.object_of(source));
  }
  for (const auto& [text, language] : request.inputs) {
    if (!language && !text.starts_with('-')) command.push_back(text);
  }
  if (const ToolResult result = run_tool(command); !result.succeeded) refuse(trim(result.output));
  write_file(first_of(request.output, "a.a"), read_file(library, gib));
}

/// Device code links like any other code here, so the object that -dlink makes is empty.
void device_link(const compiler::BuildRequest& request) {
  const TemporaryFolder scratch;
  const fs::path object = scratch.path() / "empty.o";
  const compiler::Translation empty{compiler::Translation::Language::c, compiler::Product::program,
                                    "-dlink", "\n"};
  const compiler::HostCompiler compiler;
  compiler.compile(empty, scratch.path() / "empty.src", object);
  write_file(first_of(request.output, "a_dlink.o"), read_file(object, gib));
}

}  // namespace

void cc(const compiler::BuildRequest& request) {
  for (const auto& input : request.inputs) {
    std::error_code absent;
    if (fs::equivalent(input.text, request.output, absent))
      refuse(fmt::format("the output {} would replace an input", request.output));
  }
  for (const std::string& output : {request.output, request.dependency_file}) {
    if (!output.empty()) check_output(output);
  }
  const compiler::ProgramBuild build(request);
  switch (request.goal) {
    case Goal::dependencies: return write_dependencies(request, build);
    case Goal::compile: return compile_each(request, build);
    case Goal::archive: return archive(request, build);
    case Goal::device_link: return device_link(request);
    case Goal::link: break;
  }
  const std::string program = program_of(request);
  if (request.is_verbose) fmt::print(stderr, "{}", describe_link(build.linker(), request.build));
  compiler::write_program(program, build.link());
  for (const auto& source : build.sources()) note_dependencies(request, build, source, program);
}

void start_if_asked(const compiler::BuildRequest& request) {
  if (!request.runs || request.goal != Goal::link) return;
  const std::string program = program_of(request);
  execv(program.c_str(), c_strings({program}).data());
  fail(Error::Kind::system, "cannot start " + program);
}

}  // namespace ferry::cli
