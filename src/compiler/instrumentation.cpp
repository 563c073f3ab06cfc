#include "compiler/instrumentation.hpp"

#include <fmt/core.h>

#include "core/arithmetic.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace ferry::compiler {
namespace {

using Words = std::vector<std::string>;

/// ThreadSanitizer's call before each access, which Ferry's own hooks answer.
std::string access_flags(bool is_clang) {
  return is_clang ? "-fsanitize=thread -fno-sanitize-thread-func-entry-exit "
                    "-mllvm -tsan-distinguish-volatile -mllvm -tsan-instrument-read-before-write "
                  : "-fsanitize=thread --param=tsan-instrument-func-entry-exit=0 "
                    "--param=tsan-distinguish-volatile=1 -Wno-tsan ";
}

/// For a string in C that holds a string in assembly.
std::string escape_twice(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped += fmt::format("\\\\{:03o}", static_cast<unsigned char>(c));
  return escaped;
}

}  // namespace

/// Lanes are put in step by the address of their code, so that has to keep the source's order.
Words lockstep_flags(bool is_clang) {
  return split(access_flags(is_clang) +
                   (is_clang ? "-mllvm -tsan-instrument-memintrinsics=0 "
                               "-mllvm -disable-block-placement -mllvm -jump-threading-threshold=0"
                             : "-fno-reorder-blocks -fno-reorder-blocks-and-partition "
                               "-fno-thread-jumps -fno-tree-dominator-opts -fno-tree-tail-merge "
                               "-fno-crossjumping"),
               ' ');
}

Words checked_flags(bool is_clang, bool is_c) {
  std::string flags = access_flags(is_clang);
  // Any optimisation drops accesses: a read that is not used, a store that is overwritten.
  flags += "-DFERRY_SIM_CHECKED -O0 -fno-omit-frame-pointer ";
  // The first knows each access's type, and the second lets an endless loop be stopped.
  flags += "-fsanitize=alignment -fsanitize-coverage=trace-pc ";
  for (const char* const name : {"memcpy", "memmove", "memset", "memcmp"})
    flags += fmt::format("-fno-builtin-{} ", name);
  if (is_clang) flags += "-Qunused-arguments";
  // Or g++ has no hook on a struct that goes straight to or from a call.
  if (!is_clang && !is_c) flags += "-fno-elide-constructors";
  return split(flags, ' ');
}

Words wrap_flags(Build build) {
  std::string names =
      "malloc free _Znwm _Znam _ZdlPv _ZdlPvm _ZdaPv _ZdaPvm printf __printf_chk __assert_fail "
      "clock ";
  if (build == Build::checked) {
    names +=
        "calloc realloc memcpy memmove memset memcmp fread fwrite write strlen puts fputs "
        "_ZNSo5writeEPKcl _ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc "
        "sincos sincosf frexp frexpf modf modff remquo remquof "
        "_exit _Exit quick_exit execv execvp execve execvpe fexecve execl execlp execle";
  }
  Words flags{"-Wl,--wrap=" + join(split(names, ' '), ",--wrap=")};
  if (build == Build::checked)
    flags.emplace_back("-Wl,--undefined=ferry_note_printed,--undefined=__wrap__exit");
  return flags;
}

std::string embed_sources(const std::string& text, const Words& include_dirs,
                          const std::filesystem::path& file) {
  std::string all = text + '\0';
  if (!include_dirs.empty()) {
    for (const auto& copy : std::filesystem::directory_iterator(include_dirs.front())) {
      if (copy.path().extension() == ".h") all += read_file(copy.path(), gib) + '\0';
    }
  }
  write_file(file, all);
  return fmt::format(
      "\n\n"
      R"(__asm__(".pushsection .ferry_sources,\"\",%progbits\n.incbin \"{}\"\n.popsection");)"
      "\n",
      escape_twice(file.string()));
}

}  // namespace ferry::compiler
