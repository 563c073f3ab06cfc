#include "cli/run/opencl_check.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/text.hpp"
#include "sdk/journal/journal.hpp"
#include "source/encoding.hpp"

namespace ferry::cli {
namespace {

std::vector<check::SourceFile> sources_of(const compiler::ProgramBuild& build) {
  std::vector<check::SourceFile> files;
  for (const compiler::ProgramBuild::Source& source : build.sources()) {
    std::vector<std::string> names = source.unit.header_paths();
    names.insert(names.begin(), source.unit.name());
    for (const std::string& name : names) {
      try {
        files.push_back({name, source::decode(read_file(name, source::max_source_bytes), name)});
      } catch (const Error&) {
        continue;  // If the build needs that header, it says what is wrong with it.
      }
    }
  }
  const std::vector<check::SourceFile> kernels = check::kernel_files_near(files);
  files.insert(files.end(), kernels.begin(), kernels.end());
  return files;
}

std::size_t log_capacity() {
  rlimit file_size{};
  getrlimit(RLIMIT_FSIZE, &file_size);
  return std::min<std::size_t>(256 * mib, file_size.rlim_cur);
}

}  // namespace

OpenclCheck::OpenclCheck(const compiler::ProgramBuild& build)
    : sources_(sources_of(build)),
      command_(check::oclgrind_command()),
      log_(sdk::oclgrind_log_name),
      writer_(open(log_.path().c_str(), O_WRONLY | O_CLOEXEC)) {
  // A fixed size bounds the memory, and keeps a program that opens /dev/stderr from emptying it.
  log_.resize(log_capacity());
  fcntl(log_.descriptor(), F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK);
}

std::vector<std::string> OpenclCheck::enter(const std::filesystem::path& program) const {
  for (const char* const name : {"OCLGRIND_LOG", "OCLGRIND_QUICK", "OCLGRIND_INTERACTIVE"})
    unsetenv(name);
  dup2(writer_.get(), STDERR_FILENO);
  std::vector<std::string> command = command_;
  command.push_back(program);
  return command;
}

void OpenclCheck::add_findings(check::Report& report) const {
  std::string log(static_cast<std::size_t>(lseek(writer_.get(), 0, SEEK_CUR)), '\0');
  InputFile(log_.path()).read(log.data(), log.size());
  const std::string own_text = check::without_oclgrind_reports(log);
  std::fwrite(own_text.data(), 1, own_text.size(), stderr);
  report.merge(check::read_oclgrind_log(log, sources_));
  // A write fails whole if its first page does not fit.
  if (log.size() + 64 * kib > log_capacity()) {
    report.doubt = fmt::format("standard error, to which Oclgrind reports, reached its limit of {}",
                               format_bytes(log_capacity()));
  }
}

}  // namespace ferry::cli
