#include "tools/opencl_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/arithmetic.hpp"
#include "source/encoding.hpp"

namespace ferry::tools {
namespace {

std::vector<SourceFile> sources_of(const ProgramBuild& build) {
  std::vector<SourceFile> files;
  for (const ProgramBuild::Source& source : build.sources()) {
    std::vector<std::string> names = source.unit.header_paths();
    names.insert(names.begin(), source.unit.name());
    for (const std::string& name : names)
      files.push_back({name, source::decode(read_file(name, gib), name)});
  }
  const std::vector<SourceFile> kernels = kernel_files_near(files);
  files.insert(files.end(), kernels.begin(), kernels.end());
  return files;
}

}  // namespace

OpenclCheck::OpenclCheck(const ProgramBuild& build, const std::filesystem::path& program,
                         std::filesystem::path log)
    : log_(std::move(log)),
      sources_(sources_of(build)),
      command_(under_oclgrind(program, log_, sources_)) {}

void OpenclCheck::add_findings(check::Report& report, const check::Options& options) const {
  const std::string log = read_file(log_, gib);
  fmt::print(stderr, "{}", without_oclgrind_reports(log));
  if (const std::string obstacle = obstacle_to_uninitialized_check(sources_); !obstacle.empty())
    fmt::print(stderr,
               "ferry: uninitialised reads were not looked for, since Oclgrind cannot follow {}\n",
               obstacle);
  std::ranges::move(read_oclgrind_log(log, sources_), std::back_inserter(report.findings));
  std::ranges::stable_sort(report.findings, {},
                           [](const check::Finding& finding) { return severity_of(finding.kind); });
  options.apply_to(report);
}

}  // namespace ferry::tools
