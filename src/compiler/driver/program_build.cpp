#include "compiler/driver/program_build.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "compiler/instrumentation.hpp"
#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/installation.hpp"
#include "core/text.hpp"
#include "source/system_headers.hpp"

namespace ferry::compiler {
namespace fs = std::filesystem;
namespace {

using Language = Translation::Language;

/// Returns whether the system's headers have to see the macro. Any other macro is defined after
/// CUDA's header, which it could break.
bool configures_system(const std::string& define) {
  return define.starts_with('_') || define.starts_with("NDEBUG") ||
         define.starts_with("CUDA_API_PER_THREAD");
}

/// Returns whether the flag must be left out for CUDA sources. Under nvcc, the host compiler's
/// -Werror never applies to a kernel, and clang's coverage counters do not link with g++'s.
bool is_for_plain_files_alone(const std::string& flag) {
  return flag.starts_with("-Werror") || flag == "--coverage" || flag == "-fprofile-arcs" ||
         flag == "-ftest-coverage";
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
  if (contains(object, "ferry_register_module") && !contains(object, ".ferry_sources")) {
    refuse(fmt::format("the kernels in {} were compiled without checks", input.string()),
           "Compile it again with ferry cc --check, as after make clean.");
  }
}

/// Returns the linker's inputs for the system's OpenCL, wrapped by the functions of sdk/opencl/.
std::vector<std::string> opencl_inputs(Build build) {
  std::string wrapped = "clGetDeviceIDs clCreateContextFromType";
  std::vector<std::string> inputs{sim_folder() / "libferry_opencl.a", "-l:libOpenCL.so.1"};
  if (build == Build::checked) {
    wrapped +=
        " clEnqueueNDRangeKernel clEnqueueTask clFlush clReleaseCommandQueue clFinish "
        "clWaitForEvents clGetEventInfo clSetEventCallback clEnqueueReadBuffer "
        "clEnqueueWriteBuffer clEnqueueMapBuffer clEnqueueReadBufferRect clEnqueueWriteBufferRect "
        "clEnqueueReadImage clEnqueueWriteImage clEnqueueMapImage";
    inputs.insert(inputs.begin(),
                  "-Wl,--undefined=_ZN8oclgrind13Uninitialized9memoryMapEPKNS_6MemoryEmmmm,"
                  "--export-dynamic-symbol=_ZN*8oclgrind*");
  }
  inputs.push_back("-Wl,--wrap=" + join(split(wrapped, ' '), ",--wrap="));
  return inputs;
}

/// Whether a flag for the host compiler is sure to give the linker no file to read.
bool adds_nothing_to_link(const std::string& flag) {
  constexpr std::array starts{"-O", "-g", "-W", "-w", "-D", "-U", "-I", "-m", "-f", "-p", "-std="};
  return !flag.starts_with("-Wl,") &&
         std::ranges::any_of(starts, [&](const char* start) { return flag.starts_with(start); });
}

/// Stamps the files in LIBRARY_PATH for a cache key, since a library there would hide the system's.
std::string stamp_library_path() {
  std::string stamps;
  for (const std::string& folder : source::folders_in(environment("LIBRARY_PATH"))) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent))
      stamps += stamp_of(entry.path());
  }
  return stamps;
}

}  // namespace

ProgramBuild::ProgramBuild(BuildRequest request)
    : request_(std::move(request)), compiler_(cpp_compiler(request_.compiler), request_.build) {
  std::vector<std::string> defines = request_.defines;
  std::erase_if(defines, configures_system);
  for (const auto& [path, language] : request_.inputs) {
    if (!language) continue;
    sources_.push_back({source::Unit::from_file(path, request_.include_dirs, defines,
                                                source::Unit::Search::program),
                        *language});
    Source& source = sources_.back();
    if (has_common_header(source)) source.language = Language::cuda;
    if (source.language == Language::cuda && !cuda_compiler_) cuda_compiler_.emplace(compiler_);
    request_.links_opencl |= source.unit.includes_from_system("CL/");
    request_.links_cnrt |= source.unit.includes_from_system("cnrt.h");
  }
  if (!cuda_compiler_ ||
      std::ranges::none_of(sources_, [&](const Source& each) { return has_common_header(each); }))
    return;
  precompiled_ = cuda_compiler_->precompile(
      request_.common_header.path,
      {Language::cuda, request_.product, "", "", {}, flags_for(Language::cuda), request_.device},
      precompiled_folder_.emplace().path());
}

bool ProgramBuild::has_common_header(const Source& source) const {
  return std::ranges::any_of(request_.common_header.folders, [&](const std::string& folder) {
    return source.unit.includes_from_system(folder);
  });
}

const Compiler& ProgramBuild::compiler_for(const Source& source) const {
  if (source.language == Language::cuda && cuda_compiler_) return *cuda_compiler_;
  return compiler_;
}

std::vector<std::string> ProgramBuild::flags_for(Language language) const {
  std::vector<std::string> flags = request_.host_flags;
  if (language == Language::cuda) std::erase_if(flags, is_for_plain_files_alone);
  if (!request_.standard.empty() && contains(request_.standard, "++") == (language != Language::c))
    flags.push_back(standard_flag(request_.standard));
  for (const std::string& define : request_.defines) {
    if (configures_system(define)) flags.push_back("-D" + define);
  }
  return flags;
}

Translation ProgramBuild::translation_of(const Source& source,
                                         const TemporaryFolder& scratch) const {
  const source::Unit& unit = source.unit;
  Translation translation{source.language,
                          request_.product,
                          unit.name(),
                          unit.text(),
                          unit.write_headers(scratch),
                          flags_for(source.language),
                          request_.device,
                          has_common_header(source) ? precompiled_ : std::nullopt};
  // An #include that names its header through a macro needs the source's own folder. It is added
  // only in that case, since the system's headers would search it too.
  if (!unit.has_all_headers({}))
    translation.flags.insert(translation.flags.end(),
                             {"-iquote", fs::path(".") / fs::path(unit.name()).parent_path()});
  return translation;
}

std::vector<std::string> ProgramBuild::headers_of(const Source& source) const {
  std::vector<std::string> headers = source.unit.header_paths();
  if (source.unit.has_all_headers(flags_for(source.language)) && source::search_variables().empty())
    return headers;
  const TemporaryFolder scratch;
  for (std::string& header : compiler_for(source).find_users_headers(
           translation_of(source, scratch), scratch.path() / "unit.src")) {
    if (std::ranges::count(headers, header) == 0) headers.push_back(std::move(header));
  }
  return headers;
}

/// The key covers the working directory, which an object records for debuggers, and the full text
/// of the source, which an object may embed with its comments.
CacheKey ProgramBuild::key_of(const Source& source, const Translation& translation) const {
  std::error_code ignored;
  CacheKey key;
  key.add(compiler_.identity()).add(fs::current_path(ignored).string()).add(translation.name);
  for (const std::string_view text : source.unit.texts()) key.add(text);
  for (const std::string& flag : translation.flags) key.add(flag);
  const DeviceOptions& device = translation.device;
  return key.add(fmt::format("{} {} {} {} {} {}", device.architecture, device.is_relocatable,
                             device.is_for_debugger, device.has_fast_math,
                             device.fuses.value_or(true),
                             device.flushes.value_or(device.has_fast_math)));
}

ProgramBuild::Object ProgramBuild::compile(const Source& source) const try {
  const TemporaryFolder scratch;
  const Translation translation = translation_of(source, scratch);
  const Compiler& compiler = compiler_for(source);
  const fs::path text = scratch.path() / "unit.src";
  // A cache entry starts with the digest of its inputs, which is not part of the key. So a first
  // build, which finds no entry, needs no separate run of the preprocessor.
  const CacheKey key = key_of(source, translation);
  if (const std::optional<std::string> kept = cache_.find(key)) {
    const std::string digest = compiler.digest(translation, text);
    if (kept->starts_with(digest)) return {kept->substr(digest.size()), digest};
  }

  const fs::path file = scratch.path() / "unit.o";
  const Compiled compiled = compiler.compile(translation, text, file);
  std::fputs(compiled.log.c_str(), stderr);
  Object object{read_file(file, gib), compiled.digest};
  if (request_.build == Build::checked && object.bytes.starts_with("\177ELF"))
    hide_library_templates(object.bytes);
  if (!object.digest.empty()) cache_.store(key, object.digest + object.bytes);
  return object;
} catch (const Error& error) {
  throw source.unit.explain(error);
}

std::string ProgramBuild::object_of(const Source& source) const {
  std::string bytes = compile(source).bytes;
  return request_.build == Build::checked ? compiler_.with_calls_hooked(bytes) : bytes;
}

/// Returns a cache key only for a link of the objects and the compiler's own libraries. Only the
/// linker knows which files a user's library, script or flag would make it read.
std::optional<CacheKey> ProgramBuild::program_key(const std::vector<Object>& objects) const {
  if (!std::ranges::all_of(request_.host_flags, adds_nothing_to_link)) return {};
  CacheKey key;
  key.add(fmt::format("program {} {} {}", static_cast<int>(request_.product), request_.links_opencl,
                      request_.links_cnrt));
  key.add(compiler_.describe_toolchain()).add(stamp_library_path()).add(environment("LD_RUN_PATH"));
  for (const std::string& flag : request_.host_flags) key.add(flag);
  for (const Object& object : objects) key.add(object.digest).add(object.bytes);
  for (const auto& [text, language] : request_.inputs) {
    if (!language && text != "-lm" && text != "-lpthread" && text != "-lgomp") return {};
    key.add(text);
  }
  return key;
}

/// Sources that are built together may call each other's device functions, even with no -rdc.
std::vector<ProgramBuild::Object> ProgramBuild::compile_all() const {
  const auto compile_each = [](const ProgramBuild& build) {
    std::vector<Object> objects;
    for (const Source& source : build.sources_) objects.push_back(build.compile(source));
    return objects;
  };
  try {
    return compile_each(*this);
  } catch (const Error& error) {
    if (!contains(error.what(), "needs -rdc=true") ||
        std::ranges::count(sources_, Language::cuda, &Source::language) < 2)
      throw;
  }
  BuildRequest relocatable = request_;
  relocatable.device.is_relocatable = true;
  return compile_each(ProgramBuild(relocatable));
}

std::string ProgramBuild::link() const {
  for (const auto& [text, language] : request_.inputs) {
    if (request_.build == Build::checked && !text.starts_with('-')) require_checked(text);
  }
  const std::vector<Object> objects = compile_all();
  const std::optional<CacheKey> key = program_key(objects);
  if (std::optional<std::string> kept = key ? cache_.find(*key) : std::nullopt)
    return std::move(*kept);
  std::string program = link_afresh(objects);
  if (key) cache_.store(*key, program);
  return program;
}

std::string ProgramBuild::link_afresh(const std::vector<Object>& objects) const {
  const TemporaryFolder scratch;
  std::vector<std::string> inputs = request_.host_flags;
  for (auto object = objects.begin(); const auto& [text, language] : request_.inputs) {
    // The linker's messages name the object, so that is named after its source.
    inputs.push_back(language ? fmt::format("{}/{}-{}.o", scratch.path().string(), inputs.size(),
                                            fs::path(text).stem().string())
                              : text);
    if (language) write_file(inputs.back(), object++->bytes);
  }
  if (request_.links_opencl)
    std::ranges::copy(opencl_inputs(request_.build), std::back_inserter(inputs));
  if (request_.links_cnrt) inputs.push_back(sim_folder() / "libcnrt.so");
  const fs::path program = scratch.path() / "program";
  std::fputs(compiler_.link(request_.product, inputs, program).c_str(), stderr);
  return read_file(program, gib);
}

void write_program(const fs::path& path, std::string_view bytes) {
  write_file(path, bytes);
  const mode_t mask = umask(0);
  umask(mask);
  if (fs::is_regular_file(path))
    fs::permissions(path, fs::perms::all & ~static_cast<fs::perms>(mask));
}

}  // namespace ferry::compiler
