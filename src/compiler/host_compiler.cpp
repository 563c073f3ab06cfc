#include "compiler/host_compiler.hpp"

#include <algorithm>
#include <future>
#include <set>

#include "compiler/instrumentation.hpp"
#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/installation.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "core/unicode.hpp"
#include "source/build_inputs.hpp"
#include "source/system_headers.hpp"

namespace ferry::compiler {
namespace fs = std::filesystem;
namespace {

using Language = Translation::Language;

std::string run_step(const Words& command, std::string_view failure) {
  const auto [succeeded, output] = run_tool(command, source::search_variables());
  if (!succeeded) fail_step(output, failure);
  return printable(output);
}

/// Returns the flags for a step that reads `source` and its headers.
Words reading_flags(const Translation& translation, const fs::path& source) {
  return include_flags(translation) +
         Words{"-x", translation.language == Language::c ? "c" : "c++", source};
}

/// Where the compiler lists the headers that it has read.
fs::path listing_of(fs::path source) { return source.replace_extension("d"); }

/// Fails if g++ has read a CUDA toolkit's header, which cannot be prevented when the toolkit's
/// headers lie among the system's.
void refuse_toolkit_headers(const Translation& translation, const Words& headers) {
  const auto found = std::ranges::find_if(headers, source::is_toolkit_header);
  if (found == headers.end()) return;
  fail_step(fmt::format("{}:1:1: error: '{}' file not found, but for the one of a CUDA toolkit, "
                        "which Ferry does not use",
                        translation.name, fs::path(*found).filename().string()),
            failure_of(translation));
}

/// Returns the shared libraries for kernels' math (SLEEF) and clang's OpenMP, if Ferry has them.
Words libraries_of_sdk() {
  Words libraries;
  for (const fs::directory_entry& entry : fs::directory_iterator(sim_folder())) {
    if (contains(entry.path().filename().string(), ".so.")) libraries.push_back(entry.path());
  }
  std::ranges::sort(libraries);
  return libraries;
}

}  // namespace

HostCompiler::HostCompiler(std::string name, Build build) : build_(build) {
  if (name.empty()) name = environment("FERRY_CXX");
  for (const std::string& candidate : name.empty() ? Words{"c++", "g++", "clang++"} : Words{name}) {
    if (path_.empty()) path_ = find_program(candidate);
  }
  if (path_.empty()) {
    fail(Error::Kind::unavailable,
         name.empty() ? "there is no C++ compiler on the PATH"
                      : fmt::format("there is no compiler {}", name),
         "CUDA C++ on the CPU needs g++ or clang++. On Debian or Ubuntu, run: apt-get install g++\n"
         "On Fedora, run: dnf install gcc-c++\nOr set FERRY_CXX to a compiler's path.");
  }
  std::error_code ignored;
  is_clang_ = contains(
      fs::path(path_).filename().string() + fs::canonical(path_, ignored).filename().string(),
      "clang");
}

Words HostCompiler::wrappers_flags() const {
  if (!fs::path(path_).filename().string().starts_with("mpi")) return {};
  Words flags = split(trim(run_step({path_, "-show"}, path_ + " does not show its flags")), ' ');
  std::erase_if(flags, [](const std::string& flag) { return !flag.starts_with("-I"); });
  for (std::string& flag : flags) flag.replace(0, 2, "-isystem");
  return flags;
}

std::string HostCompiler::identity() const {
  std::error_code ignored;
  std::set<std::string> stamps{stamp_of(path_)};
  const auto add = [&](const auto& entries) {
    for (const fs::directory_entry& entry : entries) {
      if (entry.is_regular_file(ignored)) stamps.insert(stamp_of(entry.path()));
    }
  };
  add(fs::recursive_directory_iterator(sim_folder(), ignored));
  add(fs::directory_iterator(sim_folder().parent_path() / "compiler", ignored));
  if (build_ == Build::checked) stamps.insert("checked");
  return FERRY_VERSION + join({stamps.begin(), stamps.end()}, "");
}

std::string HostCompiler::describe_toolchain() const {
  // Without -pipe, the description would contain the names of temporary files.
  return source::describe_toolchain({path_, "-pipe"}, false);
}

Words HostCompiler::command_for(const Translation& translation) const {
  Words command{path_, "-O2", "-g1", "-pipe", "-pthread"};
  // nvcc leaves host code unoptimised, and programs come to rely on what that forgives: type
  // punning, a read past an array's end, a function that falls off its end.
  command.emplace_back("-fno-strict-aliasing");
  if (!is_clang_) command.emplace_back("-fno-aggressive-loop-optimizations");
  const bool is_c = translation.language == Language::c;
  Words last = translation.flags;
  if (build_ == Build::checked) last = last + checked_flags(is_clang_, is_c);
  if (is_c) return command + last;
  command =
      command + Words{"-std=gnu++17", "-Wno-narrowing", "-Wno-register", "-Wno-unknown-pragmas"};
  command =
      command + (is_clang_ ? Words{"-fno-strict-return", "-Wno-pass-failed", "-Qunused-arguments"}
                           : Words{"-ftrack-macro-expansion=0"});
  if (!is_clang_ && build_ == Build::plain)
    command = command + Words{"-fsanitize=unreachable", "-fsanitize-undefined-trap-on-error"};
  return command + last;
}

std::string HostCompiler::expand(const Translation& translation, const fs::path& source) const {
  write_file(source, translation.text);
  const Words command = command_for(translation) + reading_flags(translation, source) +
                        Words{"-E", "-MD", "-MF", listing_of(source)};
  std::optional<FilterResult> result =
      run_filter(command, source::search_variables(), max_preprocessed_bytes);
  if (!result) refuse_size(translation.name + ", once preprocessed,", max_preprocessed_bytes);
  if (!result->succeeded) fail_step(result->messages, failure_of(translation));
  return std::move(result->product);
}

HostCompiler::Preprocessed HostCompiler::preprocess(const Translation& translation,
                                                    const fs::path& source) const {
  // This function is all that a cache hit costs, so the toolchain is described during
  // preprocessing.
  auto toolchain = std::async(std::launch::async, [&] {
    return identity() + source::describe_toolchain(command_for(translation),
                                                   translation.language == Language::c);
  });
  const std::string text = expand(translation, source);
  CacheKey key;
  key.add(toolchain.get())
      .add(source::without_scratch(text, source.parent_path(), translation.include_dirs));
  return {key.hex(), source::read_dependencies(listing_of(source), {source.parent_path()}),
          source::has_assembler_includes(text)};
}

std::string HostCompiler::digest(const Translation& translation, const fs::path& source) const {
  return preprocess(translation, source).digest;
}

Compiled HostCompiler::compile(const Translation& translation, const fs::path& source,
                               const fs::path& object) const {
  const Preprocessed preprocessed = preprocess(translation, source);
  require_flags_fit(translation, build_);
  require_small_headers(preprocessed.headers, source);
  refuse_toolkit_headers(translation, preprocessed.headers);
  if (build_ == Build::checked) {
    const fs::path sources = fs::path(source).replace_extension("all");
    gather_sources(translation, sources);
    write_file(source, translation.text, code_that_embeds(sources));
  }
  // Compile the source, not the preprocessor's output, which would draw warnings from inside
  // macros. The headers are therefore read again, and one may have changed meanwhile.
  const std::string log = run_step(
      command_for(translation) + Words{"-c", "-o", object} + reading_flags(translation, source),
      failure_of(translation));
  const bool is_covered =
      !preprocessed.reads_more && digest(translation, source) == preprocessed.digest;
  return {log, is_covered ? preprocessed.digest : ""};
}

Words HostCompiler::find_users_headers(const Translation& translation,
                                       const fs::path& source) const {
  write_file(source, translation.text);
  run_step(command_for(translation) + reading_flags(translation, source) +
               Words{"-MM", "-MF", listing_of(source)},
           failure_of(translation));
  return without_own_headers(source::read_dependencies(listing_of(source), {}), source);
}

std::string HostCompiler::with_calls_hooked(std::string_view object) const {
  const TemporaryFolder scratch;
  const fs::path before = scratch.path() / "before.o";
  const fs::path after = scratch.path() / "after.o";
  write_file(before, object);
  run_step({path_, "-r", "-nostdlib", wrap_flag(), before, "-o", after}, "linking failed");
  return read_file(after, gib);
}

std::string HostCompiler::link(Product product, const Words& inputs, const fs::path& output) const {
  Words command = Words{path_, "-pthread", "-o", output} + inputs;
  const Words libraries = libraries_of_sdk();
  // LLVM's OpenMP runtime serves g++'s code too, and a process must have only one.
  if (contains(join(libraries), "libomp")) std::erase(command, "-lgomp");
  if (product == Product::program && build_ == Build::checked)
    command = command + Words{wrap_flag(), "-Wl,--undefined=__wrap_malloc,--undefined=__wrap__exit",
                              "-Wl,--undefined=ompt_start_tool", sim_folder() / "libferry_hooks.a"};
  if (product == Product::extension)
    command = command + Words{"-shared", sim_folder() / "libferry_hooks.a"};
  command = command + Words{sim_folder() / "libferry_device.a", "-Wl,--as-needed"} + libraries +
            Words{"-Xlinker", "-rpath", "-Xlinker", sim_folder()};
  if (product == Product::module)
    return run_step(command + Words{"-shared", "-Wl,-z,defs", "-Wl,--exclude-libs,ALL"},
                    "linking failed");

  // A linker with its own sysroot, such as conda's, cannot find the libraries that the runtime
  // needs.
  command.emplace_back("-Wl,--allow-shlib-undefined");
  return run_step(command + Words{"-L", sim_folder(), "-l:libferry_cudart.so", "-ldl", "-lrt"},
                  "linking failed");
}

}  // namespace ferry::compiler
