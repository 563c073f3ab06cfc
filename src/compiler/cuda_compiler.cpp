#include "compiler/cuda_compiler.hpp"

#include <algorithm>
#include <array>

#include "compiler/instrumentation.hpp"
#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/installation.hpp"
#include "core/partial_check.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "core/unicode.hpp"
#include "source/build_inputs.hpp"
#include "source/system_headers.hpp"

namespace ferry::compiler {
namespace fs = std::filesystem;
namespace {

fs::path compiler_path() { return sim_folder().parent_path() / "compiler/ferry-compiler"; }

/// Writes the source, followed by the pop of the attribute that <ferry_sim/prelude.h> pushes.
void write_cuda_source(const fs::path& source, const Translation& translation) {
  write_file(source, translation.text, "\n\n#pragma clang attribute ferry.pop\n");
}

/// Returns the paths from the lines "KIND DIGEST PATH" whose KIND is among `kinds`.
Words files_among(const Words& inputs, std::initializer_list<std::string_view> kinds) {
  Words paths;
  for (const std::string& line : inputs) {
    const std::size_t end_of_kind = line.find(' ');
    if (std::ranges::count(kinds, line.substr(0, end_of_kind)) != 0)
      paths.push_back(line.substr(line.find(' ', end_of_kind + 1) + 1));
  }
  return paths;
}

/// Returns whether a header would be parsed just the same without the flag.
bool leaves_headers_alone(const std::string& flag) {
  return std::ranges::any_of(std::array{"-O", "-g", "-W", "-w"},
                             [&](const char* start) { return flag.starts_with(start); });
}

CacheKey with_stamps(CacheKey key, const Words& files) {
  for (const std::string& file : files) key.add(stamp_of(file));
  return key;
}

}  // namespace

std::string CudaCompiler::absence() {
  std::error_code ignored;
  return fs::exists(compiler_path(), ignored) ? ""
                                              : "this Ferry was built without LLVM 22, and so has "
                                                "no compiler of CUDA C++ for the CPU";
}

CudaCompiler::CudaCompiler(const HostCompiler& host) : host_(host) {
  if (const std::string reason = absence(); !reason.empty())
    fail(Error::Kind::unavailable, reason,
         "Build it again with the packages that docs/install.md names.");
  const fs::path start_file = trim(run_tool({host.path(), "-print-file-name=crtbegin.o"}).output);
  if (start_file.is_absolute()) gcc_folder_ = start_file.parent_path().lexically_normal();
  wrappers_flags_ = host.wrappers_flags();
}

Words CudaCompiler::options_for(const Translation& translation) const {
  const DeviceOptions& device = translation.device;
  Words options{fmt::format("--ferry-arch={}", device.architecture),
                fmt::format("--ferry-limit={}", max_preprocessed_bytes),
                fmt::format("--ferry-module={}", translation.product == Product::module),
                fmt::format("--ferry-rdc={}", device.is_relocatable),
                fmt::format("--ferry-debug={}", device.is_for_debugger),
                fmt::format("--ferry-fmad={}", device.fuses.value_or(true)),
                fmt::format("--ferry-ftz={}", device.flushes.value_or(device.has_fast_math)),
                fmt::format("--ferry-fast-math={}", device.has_fast_math),
                // LLVM's recognition of CRC loops takes exponential time on some loops that are not
                // CRCs.
                "--disable-loop-idiom-hashrecognize", "--tsan-instrument-func-entry-exit=false",
                "--tsan-distinguish-volatile", "--tsan-instrument-read-before-write"};
  if (host_.build() == Build::checked && translation.product == Product::program &&
      is_check_partial())
    options.emplace_back("--ferry-partial");
  if (!gcc_folder_.empty())
    options.push_back("--ferry-target=" + gcc_folder_.parent_path().filename().string());
  const auto named = std::ranges::find_if(
      translation.flags.rbegin(), translation.flags.rend(),
      [](const std::string& flag) { return flag.starts_with("-march=x86-64"); });
  if (named != translation.flags.rend())
    options.push_back("--ferry-processor=" + named->substr(named->find('=') + 1));
  return options;
}

Words CudaCompiler::clang_flags(const Translation& translation) const {
  Words flags{"-std=gnu++17",
              "-O2",
              "-g1",
              "-pthread",
              "-include",
              sim_folder() / "include/ferry_sim/prelude.h",
              "-D__CUDACC__",
              "-D__NVCC__",
              "-D__CUDACC_VER_MAJOR__=13",
              "-D__CUDACC_VER_MINOR__=0",
              "-D__CUDACC_VER_BUILD__=0",
              "-D__CUDACC_EXTENDED_LAMBDA__"};
  if (translation.device.is_relocatable) flags.emplace_back("-D__CUDACC_RDC__");
  if (!gcc_folder_.empty())
    flags = flags + Words{"--gcc-install-dir=" + gcc_folder_.string(), "-idirafter",
                          gcc_folder_ / "include"};
  return flags + wrappers_flags_ + translation.flags +
         (host_.build() == Build::checked ? checked_flags(true, false) : Words{});
}

CudaCompiler::Output CudaCompiler::run(const Translation& translation, const fs::path& source,
                                       const Words& more) const {
  Words command = Words{compiler_path()} + options_for(translation) + more;
  if (translation.precompiled)
    command.push_back("--ferry-precompiled=" + translation.precompiled->stem.string());
  command =
      command + Words{"--"} + include_flags(translation) + clang_flags(translation) + Words{source};
  const std::optional<FilterResult> result =
      run_filter(command, source::search_variables(), max_preprocessed_bytes);
  if (!result || contains(result->product, "\nfact too large\n"))
    refuse_size(translation.name + ", once preprocessed,", max_preprocessed_bytes);
  if (!result->succeeded) fail_step(result->messages, failure_of(translation));
  return {split(result->product, '\n'), printable(result->messages)};
}

std::string CudaCompiler::digest_of(const Translation& translation, const fs::path& source,
                                    const Words& inputs) const {
  CacheKey key;
  key.add(host_.identity());
  if (translation.precompiled) key.add(translation.precompiled->digest);
  key.add(
      source::without_scratch(join(inputs, "\n"), source.parent_path(), translation.include_dirs));
  for (const std::string& word : options_for(translation) + clang_flags(translation)) key.add(word);
  return key.hex();
}

std::string CudaCompiler::digest(const Translation& translation, const fs::path& source) const {
  write_cuda_source(source, translation);
  return digest_of(translation, source, run(translation, source, {}).inputs);
}

Compiled CudaCompiler::compile(const Translation& translation, const fs::path& source,
                               const fs::path& object) const {
  require_flags_fit(translation, host_.build());
  write_cuda_source(source, translation);
  Words options{"--ferry-object=" + object.string()};
  if (host_.build() == Build::checked) {
    const fs::path sources = fs::path(source).replace_extension("all");
    gather_sources(translation, sources);
    options.push_back("--ferry-check=" + sources.string());
  }
  const auto [inputs, log] = run(translation, source, options);
  require_small_headers(files_among(inputs, {"file", "system"}), source);
  return {log, digest_of(translation, source, inputs)};
}

Words CudaCompiler::find_users_headers(const Translation& translation,
                                       const fs::path& source) const {
  write_cuda_source(source, translation);
  return without_own_headers(files_among(run(translation, source, {}).inputs, {"file"}), source);
}

PrecompiledHeader CudaCompiler::precompile(const fs::path& header, Translation translation,
                                           const fs::path& folder) const {
  translation = {translation.language,
                 translation.product,
                 header,
                 "",
                 {},
                 translation.flags,
                 {.architecture = translation.device.architecture}};
  Words& flags = translation.flags;
  std::erase_if(flags, leaves_headers_alone);
  // Drop each -include, since the file that it names is read after the precompiled header.
  for (auto at = flags.begin(); (at = std::find(at, flags.end(), "-include")) != flags.end();)
    at = flags.erase(at, at + (at + 1 == flags.end() ? 1 : 2));
  CacheKey key;
  key.add(host_.identity()).add(header.string());
  for (const std::string& word : options_for(translation) + clang_flags(translation)) key.add(word);

  // The entry at `key` lists the files that were read. Each side's precompiled header is stored
  // under a key that also has the stamps of those files.
  const DiskCache cache("headers", 1);
  const fs::path stem = folder / "precompiled";
  const auto file_of = [&](const char* side) { return fs::path(stem).replace_extension(side); };
  std::vector sides{"device"};
  if (translation.product != Product::module) sides.push_back("host");
  CacheKey stamped = with_stamps(key, split(cache.find(key).value_or(""), '\n'));
  const bool is_kept = std::ranges::all_of(sides, [&](const char* side) {
    const std::optional<std::string> kept = cache.find(CacheKey(stamped).add(side));
    if (kept) write_file(file_of(side), *kept);
    return kept.has_value();
  });
  if (is_kept) return {stem, stamped.hex()};

  Words options{"--ferry-precompile=" + stem.string()};
  if (host_.build() == Build::checked) options.emplace_back("--ferry-check=/dev/null");
  const Words files = files_among(run(translation, header, options).inputs, {"file", "system"});
  stamped = with_stamps(key, files);
  for (const char* const side : sides)
    cache.store(CacheKey(stamped).add(side), read_file(file_of(side), gib));
  cache.store(key, join(files, "\n"));
  return {stem, stamped.hex()};
}

}  // namespace ferry::compiler
