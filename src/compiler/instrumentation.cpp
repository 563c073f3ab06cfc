#include "compiler/instrumentation.hpp"

#include <fmt/core.h>

#include "core/arithmetic.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace ferry::compiler {
namespace {

/// For a string in C that holds a string in assembly.
std::string escape_twice(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped += fmt::format("\\\\{:03o}", static_cast<unsigned char>(c));
  return escaped;
}

}  // namespace

Words checked_flags(bool is_clang, bool is_c) {
  // ThreadSanitizer puts a call before each access. Any optimisation would drop some: a read that
  // is not used, a store that is overwritten.
  std::string flags = "-fsanitize=thread -O0 -fno-omit-frame-pointer ";
  flags += is_clang ? "-fno-sanitize-thread-func-entry-exit -Qunused-arguments "
                      "-mllvm -tsan-distinguish-volatile -mllvm -tsan-instrument-read-before-write "
                    : "--param=tsan-instrument-func-entry-exit=0 "
                      "--param=tsan-distinguish-volatile=1 -Wno-tsan ";
  for (const char* const name : {"memcpy", "memmove", "memset", "memcmp"})
    flags += fmt::format("-fno-builtin-{} ", name);
  // Or g++ has no hook on a struct that goes straight to or from a call.
  if (!is_clang && !is_c) flags += "-fno-elide-constructors";
  return split(flags, ' ');
}

Words wrap_flags() {
  const Words names = split(
      "malloc calloc realloc free _Znwm _Znam _ZdlPv _ZdlPvm _ZdaPv _ZdaPvm "
      "memcpy memmove memset memcmp fread fwrite write strlen puts fputs printf __printf_chk "
      "_ZNSo5writeEPKcl _ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc "
      "sincos sincosf frexp frexpf modf modff remquo remquof "
      "_exit _Exit quick_exit execv execvp execve execvpe fexecve execl execlp execle",
      ' ');
  return {"-Wl,--wrap=" + join(names, ",--wrap="),
          "-Wl,--undefined=__wrap_malloc,--undefined=__wrap__exit"};
}

void gather_sources(const Translation& translation, const std::filesystem::path& file) {
  std::string all = translation.text + '\0';
  if (!translation.include_dirs.empty()) {
    for (const auto& copy : std::filesystem::directory_iterator(translation.include_dirs.front())) {
      if (copy.path().extension() == ".h") all += read_file(copy.path(), gib) + '\0';
    }
  }
  write_file(file, all);
}

std::string code_that_embeds(const std::filesystem::path& file) {
  return fmt::format(
      "\n\n"
      R"(__asm__(".pushsection .ferry_sources,\"\",%progbits\n.incbin \"{}\"\n.popsection");)"
      "\n",
      escape_twice(file.string()));
}

}  // namespace ferry::compiler
