#include "compiler/host_compiler.hpp"

#include <algorithm>
#include <future>
#include <set>

#include "compiler/instrumentation.hpp"
#include "compiler/out_of_scope.hpp"
#include "compiler/sides.hpp"
#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/installation.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "core/unicode.hpp"
#include "source/build_inputs.hpp"
#include "source/system_headers.hpp"
#include "source/unit.hpp"

namespace ferry::compiler {
namespace fs = std::filesystem;
namespace {

using Language = Translation::Language;
using Words = std::vector<std::string>;
constexpr std::size_t max_preprocessed_bytes = 256 * mib;

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

[[noreturn]] void fail_step(const std::string& log, std::string_view failure,
                            const Words& assembly_places = {}) {
  if (const auto line = find_out_of_scope(log, assembly_places))
    fail(Error::Kind::unsupported, *line);
  if (contains(log, "undefined reference to `main'"))
    fail(Error::Kind::compile, "the program has no main()");
  for (const std::string& line : split(log, '\n')) {
    // A line that quotes the source is indented.
    if (!line.starts_with(' ') && contains(line, "No space left on device"))
      fail(Error::Kind::system, line, "Make room there, or set TMPDIR to another folder.");
  }
  fail(Error::Kind::compile, fmt::format("{}:\n{}", failure, trim(log)));
}

std::string run_step(const Words& command, std::string_view failure,
                     const Words& assembly_places = {}) {
  const auto [succeeded, output] = run_tool(command, source::search_variables());
  if (!succeeded) fail_step(output, failure, assembly_places);
  return printable(output);
}

std::string failure_of(const Translation& translation) {
  return translation.name + " does not compile";
}

/// For a step that reads `source` and its headers.
Words reading_flags(const Translation& translation, const fs::path& source) {
  Words flags{"-isystem", sim_folder() / "include"};
  if (translation.language == Language::cuda && translation.product == Product::program) {
    flags = flags + Words{"-include", sim_folder() / "include/cuda_runtime.h"};
  }
  for (const std::string& dir : translation.include_dirs) flags.push_back("-I" + dir);
  if (translation.language == Language::cuda) {
    flags = flags + Words{"-D__CUDACC__", "-D__NVCC__", "-D__CUDACC_VER_MAJOR__=13",
                          "-D__CUDACC_VER_MINOR__=0", "-D__CUDACC_EXTENDED_LAMBDA__"};
  }
  return flags + Words{"-x", translation.language == Language::c ? "c" : "c++", source};
}

enum class Pass { host, device };

/// Where the compiler lists the headers that it has read.
fs::path listing_of(fs::path source, Pass pass) {
  return source.replace_extension(pass == Pass::host ? "host.d" : "device.d");
}

Words pass_flags(const Translation& translation, const fs::path& source, Pass pass) {
  Words flags{"-MF", listing_of(source, pass)};
  if (pass == Pass::device)
    flags.push_back(fmt::format("-D__CUDA_ARCH__={}", translation.architecture));
  return flags;
}

/// Of whichever passes have run, but for those in `own_folders`.
Words listed_headers(const fs::path& source, const Words& own_folders) {
  std::set<std::string> headers;
  for (const Pass pass : {Pass::host, Pass::device}) {
    if (!fs::exists(listing_of(source, pass))) continue;
    const Words listed = source::read_dependencies(listing_of(source, pass), own_folders);
    headers.insert(listed.begin(), listed.end());
  }
  return {headers.begin(), headers.end()};
}

/// Runs a command that has -E.
FilterResult read_output(const Words& command, const Translation& translation) {
  std::optional<FilterResult> result =
      run_filter(command, source::search_variables(), max_preprocessed_bytes);
  if (!result) refuse_size(translation.name + ", once preprocessed,", max_preprocessed_bytes);
  if (!result->succeeded) fail_step(result->messages, failure_of(translation));
  return std::move(*result);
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
         "CUDA C++ on the CPU needs g++ or clang++. Install one, or set FERRY_CXX to its path.");
  }
  std::error_code ignored;
  is_clang_ = contains(
      fs::path(path_).filename().string() + fs::canonical(path_, ignored).filename().string(),
      "clang");
}

std::string HostCompiler::identity() const {
  std::error_code ignored;
  std::set<std::string> stamps{stamp_of(path_)};
  for (const auto& entry : fs::recursive_directory_iterator(sim_folder(), ignored)) {
    if (entry.is_regular_file(ignored)) stamps.insert(stamp_of(entry.path()));
  }
  if (build_ == Build::checked) stamps.insert("checked");
  return FERRY_VERSION + join({stamps.begin(), stamps.end()}, "");
}

Words HostCompiler::command_for(const Translation& translation) const {
  Words command{path_, "-O2", "-g1", "-pipe", "-pthread"};
  // nvcc leaves host code unoptimised, and programs come to rely on what that forgives: type
  // punning, a read past an array's end, a function that falls off its end.
  command.emplace_back("-fno-strict-aliasing");
  if (!is_clang_) command.emplace_back("-fno-aggressive-loop-optimizations");
  const bool is_c = translation.language == Language::c;
  const Words last = build_ == Build::checked ? translation.flags + checked_flags(is_clang_, is_c)
                                              : translation.flags;
  if (is_c) return command + last;
  command =
      command + Words{"-std=gnu++17", "-Wno-narrowing", "-Wno-register", "-Wno-unknown-pragmas"};
  command =
      command + (is_clang_ ? Words{"-fno-strict-return", "-Wno-pass-failed", "-Qunused-arguments"}
                           : Words{"-ftrack-macro-expansion=0"});
  if (!is_clang_ && build_ == Build::plain)
    command = command + Words{"-fsanitize=unreachable", "-fsanitize-undefined-trap-on-error"};
  if (translation.product == Product::module)
    command =
        command + Words{"-fPIC", "-fvisibility=hidden", "-ffunction-sections", "-fdata-sections"};
#ifdef __aarch64__
  // With glibc's bug 29039, the default dialect crashes in a module that replaces a closed one.
  if (translation.product == Product::module && !is_clang_)
    command.emplace_back("-mtls-dialect=trad");
#endif
  return command + last;
}

Preprocessed HostCompiler::preprocess(const Translation& translation,
                                      const fs::path& source) const {
  write_file(source, translation.text);
  const Words command = command_for(translation);
  const auto run_pass = [&](Pass pass) {
    return read_output(command + reading_flags(translation, source) + Words{"-E", "-MD"} +
                           pass_flags(translation, source, pass),
                       translation);
  };
  // A cache hit takes as long as this does, so the three run side by side.
  const bool has_host = translation.product == Product::program;
  const bool has_device = translation.language == Language::cuda;
  auto device_pass = std::async(
      std::launch::async, [&] { return has_device ? run_pass(Pass::device) : FilterResult{}; });
  auto toolchain = std::async(std::launch::async, [&] {
    return identity() + source::describe_toolchain(command, translation.language == Language::c);
  });
  FilterResult host = has_host ? run_pass(Pass::host) : FilterResult{};
  FilterResult device = device_pass.get();

  CacheKey key;
  key.add(toolchain.get());
  for (const FilterResult* const pass : {&host, &device})
    key.add(source::without_scratch(pass->product, source.parent_path(), translation.include_dirs));
  return {source, std::move(host.product), std::move(device.product),
          printable(has_host ? host.messages : device.messages), key};
}

HostCompiler::Compiled HostCompiler::compile(const Translation& translation,
                                             const Preprocessed& preprocessed,
                                             const fs::path& object) const {
  const auto& [source, host, device, first_log, key] = preprocessed;
  for (const std::string& header : listed_headers(source, {source.parent_path()})) {
    if (fs::file_size(header) > source::max_source_bytes)
      refuse_size(header, source::max_source_bytes);
  }
  const bool is_checked = build_ == Build::checked;
  const bool has_own_sanitizer = contains(join(translation.flags), "-fsanitize=");
  if (is_checked && has_own_sanitizer)
    refuse("a checked build cannot have a sanitizer too", "Leave out -fsanitize.");
  const std::string sources = is_checked ? embed_sources(translation.text, translation.include_dirs,
                                                         fs::path(source).replace_extension("all"))
                                         : "";
  const bool reads_more =
      source::has_assembler_includes(host) || source::has_assembler_includes(device);
  Words command = command_for(translation) + Words{"-c", "-o", object};
  if (translation.language != Language::cuda) {
    // From the source itself, since a compiler warns of less within a macro. So the headers are
    // read again, and one may have changed meanwhile.
    write_file(source, translation.text, sources);
    const std::string log =
        run_step(command + reading_flags(translation, source), failure_of(translation));
    return {log, {}, !reads_more && preprocess(translation, source).key.hex() == key.hex()};
  }

  const bool has_one_side = translation.product == Product::module || host == device;
  Rewritten rewritten =
      rewrite(has_one_side ? device : merge_sides(host, device), translation.product, build_);
  write_file(source, rewritten.text, sources);
  if (rewritten.uses_volatile && !is_checked && !has_own_sanitizer)
    command = command + lockstep_flags(is_clang_);
  const std::string log = run_step(command + Words{"-x", "c++-cpp-output", source},
                                   failure_of(translation), rewritten.assembly_places);
  return {first_log + log, std::move(rewritten.kernel_names), !reads_more};
}

Words HostCompiler::find_users_headers(const Translation& translation,
                                       const fs::path& source) const {
  write_file(source, translation.text);
  const Words command =
      command_for(translation) + reading_flags(translation, source) + Words{"-MM"};
  for (const Pass pass : {Pass::host, Pass::device}) {
    if (pass == Pass::host || translation.language == Language::cuda)
      run_step(command + pass_flags(translation, source, pass), failure_of(translation));
  }
  // The links to the user's folders lie beside the source too, so real paths decide.
  const std::string own_folder = fs::canonical(source.parent_path()) / "";
  std::set<std::string> headers;
  for (const std::string& header : listed_headers(source, {sim_folder()})) {
    const std::string real = fs::canonical(header);
    if (!real.starts_with(own_folder)) headers.insert(real);
  }
  return {headers.begin(), headers.end()};
}

std::string HostCompiler::link(Product product, const Words& inputs, const fs::path& output) const {
  Words command = Words{path_, "-pthread", "-o", output} + inputs;
  command = command + wrap_flags(build_) +
            Words{sim_folder() / "libferry_device.a", "-Wl,--undefined=ferry_shared_margin"};
  // The checker is in the runtime, which a checked program needs even if it calls none of that.
  command.emplace_back(build_ == Build::checked ? "-Wl,--no-as-needed" : "-Wl,--as-needed");
  if (product == Product::module) {
    // If the source is a whole program, its host code goes unused, and so needs no runtime.
    command =
        command + Words{"-shared", "-Wl,-z,defs", "-Wl,--gc-sections", "-Wl,--exclude-libs,ALL"};
  } else {
    if (!contains(join(inputs), "-version-script"))  // A linker takes only one.
      command = command +
                Words{"-Xlinker", "--version-script=" + (sim_folder() / "program.map").string()};
    // A linker with a root of its own, such as conda's, cannot see what the runtime needs.
    command.emplace_back("-Wl,--allow-shlib-undefined");
    command = command + Words{sim_folder() / "libferry_cudart.so",
                              "-Xlinker",
                              "-rpath",
                              "-Xlinker",
                              sim_folder(),
                              "-ldl",
                              "-lrt"};
  }
  return run_step(command, "linking failed");
}

}  // namespace ferry::compiler
