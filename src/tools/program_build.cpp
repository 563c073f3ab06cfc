#include "tools/program_build.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "source/system_headers.hpp"

namespace ferry::tools {
namespace fs = std::filesystem;
namespace {

using Language = source::Translation::Language;

/// The system's headers have to see these. Any other comes after CUDA's header, which it could
/// harm.
bool configures_system(const std::string& define) {
  return define.starts_with('_') || define.starts_with("NDEBUG");
}

/// Ferry's headers need C++14.
std::string standard_flag(const std::string& standard) {
  const bool is_too_old =
      std::ranges::any_of(std::array{"++98", "++03", "++0x", "++11"},
                          [&](const char* year) { return standard.ends_with(year); });
  return "-std=" + (is_too_old ? "gnu++14" : standard);
}

/// nvcc's -ccbin may name a folder, or a C compiler, which would not link C++.
std::string cpp_compiler(const std::string& given) {
  std::error_code ignored;
  if (fs::is_directory(given, ignored)) return fs::path(given) / "g++";
  std::string name = fs::path(given).filename();
  if (const std::size_t at = name.find("gcc"); at != std::string::npos) name.replace(at, 3, "g++");
  if (name.starts_with("clang") && !contains(name, "++")) name.insert(5, "++");
  return fs::path(given).replace_filename(name);
}

/// An object that is left from a build without checks would let its kernels' faults pass.
void require_checked(const fs::path& input) {
  if (input.extension() != ".o") return;
  const std::string object = read_file(input, gib);
  if (contains(object, "_ZN9ferry_sim9kernel_of") && !contains(object, ".ferry_sources")) {
    refuse(fmt::format("the kernels in {} were compiled without checks", input.string()),
           "Compile it again with ferry cc --check, as after make clean.");
  }
}

struct Made {
  std::string bytes;
  std::vector<std::string> system_headers{};
};

std::string cached(const std::optional<CacheKey>& key, const std::function<Made()>& make) {
  const DiskCache cache("programs");
  if (std::optional<std::string> kept = key ? cache.find(*key) : std::nullopt)
    return std::move(*kept);
  Made made = make();
  if (key) cache.store(*key, made.bytes, made.system_headers);
  return std::move(made.bytes);
}

}  // namespace

ProgramBuild::ProgramBuild(BuildRequest request)
    : request_(std::move(request)),
      compiler_(cpp_compiler(request_.compiler), request_.build),
      identity_(compiler_.identity()) {
  std::vector<std::string> defines = request_.defines;
  std::erase_if(defines, configures_system);
  for (const auto& [path, language] : request_.inputs) {
    if (!language) continue;
    sources_.push_back({source::Unit::from_file(path, request_.include_dirs, defines,
                                                source::Unit::Search::program),
                        *language});
    request_.links_opencl |= sources_.back().unit.includes_from_system("CL/");
    request_.links_cnrt |= sources_.back().unit.includes_from_system("cnrt.h");
  }
}

std::vector<std::string> ProgramBuild::flags_for(Language language) const {
  std::vector<std::string> flags = request_.host_flags;
  // Under nvcc the host compiler's warnings never see a kernel.
  if (language == Language::cuda)
    std::erase_if(flags, [](const std::string& flag) { return flag.starts_with("-Werror"); });
  if (!request_.standard.empty() && contains(request_.standard, "++") == (language != Language::c))
    flags.push_back(standard_flag(request_.standard));
  for (const std::string& define : request_.defines) {
    if (configures_system(define)) flags.push_back("-D" + define);
  }
  return flags;
}

source::Translation ProgramBuild::translation_of(const Source& source,
                                                 const TemporaryFolder& scratch) const {
  const source::Unit& unit = source.unit;
  source::Translation translation{
      source.language, source::Product::program,    unit.name(),
      unit.text(),     unit.write_headers(scratch), flags_for(source.language)};
  translation.architecture = request_.architecture;
  // For a header that is named through a macro.
  translation.flags.insert(translation.flags.end(),
                           {"-iquote", fs::path(".") / fs::path(unit.name()).parent_path()});
  return translation;
}

std::vector<std::string> ProgramBuild::headers_of(const Source& source) const {
  std::vector<std::string> headers = source.unit.header_paths();
  if (object_key(source) && source::search_variables().empty()) return headers;
  const TemporaryFolder scratch;
  for (std::string& header :
       compiler_.find_users_headers(translation_of(source, scratch), scratch.path() / "unit.src")) {
    if (std::ranges::count(headers, header) == 0) headers.push_back(std::move(header));
  }
  return headers;
}

std::optional<CacheKey> ProgramBuild::object_key(const Source& source) const {
  std::optional<CacheKey> key = source.unit.key(flags_for(source.language));
  if (!key) return {};
  // Debuggers find the source by the working directory, which the object records.
  std::error_code ignored;
  return key->add(identity_).add(fmt::format("{} {} {}", static_cast<int>(source.language),
                                             request_.architecture,
                                             fs::current_path(ignored).string()));
}

std::optional<CacheKey> ProgramBuild::program_key(const std::vector<std::string>& objects) const {
  CacheKey key;
  key.add(fmt::format("program {} {}", request_.links_opencl, request_.links_cnrt));
  for (const Source& source : sources_) {
    const std::optional<CacheKey> part = object_key(source);
    if (!part) return {};
    key.add(part->hex());
  }
  for (const std::string& object : objects) key.add(object);
  for (const auto& [text, language] : request_.inputs) {
    // Any other input may be a file that has changed.
    if (!language && text != "-lm" && text != "-lpthread" && text != "-lgomp") return {};
    key.add(text);
  }
  return key;
}

std::string ProgramBuild::compile(const Source& source) const {
  return cached(object_key(source), [&] {
    const TemporaryFolder scratch;
    const fs::path object = scratch.path() / "unit.o";
    try {
      auto compiled = compiler_.compile(translation_of(source, scratch), object);
      std::fputs(compiled.log.c_str(), stderr);
      return Made{read_file(object, gib), std::move(compiled.system_headers)};
    } catch (const Error& error) {
      throw source.unit.explain(error);
    }
  });
}

std::string ProgramBuild::link() const {
  for (const auto& [text, language] : request_.inputs) {
    if (request_.build == source::Build::checked && !text.starts_with('-')) require_checked(text);
  }
  std::vector<std::string> objects;
  for (const Source& source : sources_) objects.push_back(compile(source));
  return cached(program_key(objects), [&] { return Made{link_afresh(objects)}; });
}

std::string ProgramBuild::link_afresh(const std::vector<std::string>& objects) const {
  const TemporaryFolder scratch;
  std::vector<std::string> inputs = request_.host_flags;
  for (auto object = objects.begin(); const auto& [text, language] : request_.inputs) {
    // The linker's messages name the object, so that is named after its source.
    inputs.push_back(language ? fmt::format("{}/{}-{}.o", scratch.path().string(), inputs.size(),
                                            fs::path(text).stem().string())
                              : text);
    if (language) write_file(inputs.back(), *object++);
  }
  if (request_.links_opencl) {
    inputs.insert(inputs.end(), {"-Wl,--wrap=clGetDeviceIDs,--wrap=clCreateContextFromType",
                                 source::sim_folder() / "libferry_opencl.a", "-l:libOpenCL.so.1"});
  }
  if (request_.links_cnrt) inputs.push_back(source::sim_folder() / "libcnrt.so");
  const fs::path program = scratch.path() / "program";
  std::fputs(compiler_.link(source::Product::program, inputs, program).c_str(), stderr);
  return read_file(program, gib);
}

void write_program(const fs::path& path, std::string_view bytes) {
  write_file(path, bytes);
  const mode_t mask = umask(0);
  umask(mask);
  if (fs::is_regular_file(path))
    fs::permissions(path, fs::perms::all & ~static_cast<fs::perms>(mask));
}

}  // namespace ferry::tools
