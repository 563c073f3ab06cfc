#include "compiler/instrumentation.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/arithmetic.hpp"
#include "core/element.hpp"
#include "core/files.hpp"
#include "core/hooked_functions.hpp"
#include "core/text.hpp"

namespace ferry::compiler {
namespace {

/// Escapes text for an assembler string that is itself inside a C string literal.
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
  // Without this flag, g++ does not instrument a struct that is passed straight to or from a call.
  if (!is_clang && !is_c) flags += "-fno-elide-constructors";
  return split(flags, ' ');
}

std::string wrap_flag() {
#define FERRY_WRAP_OPTION(name) ",--wrap=" #name
  return "-Wl" FERRY_HOOKED_FUNCTIONS(FERRY_WRAP_OPTION);
}

void hide_library_templates(std::string& object) {
  constexpr std::array prefixes{"_ZNSt", "_ZNKSt",        "_ZNSs", "_ZNKSs",
                                "_ZNSa", "_ZN9__gnu_cxx", "_ZStpl"};
  const auto header = load<Elf64_Ehdr>(object.data());
  const auto section = [&](std::size_t index) {
    return load<Elf64_Shdr>(&object.at(header.e_shoff + index * sizeof(Elf64_Shdr)));
  };
  // Where there are very many sections, the first holds their count.
  for (std::size_t i = 0, count = header.e_shnum != 0 ? header.e_shnum : section(0).sh_size;
       i < count; ++i) {
    const Elf64_Shdr table = section(i);
    if (table.sh_type != SHT_SYMTAB) continue;
    for (std::size_t at = table.sh_offset; at < table.sh_offset + table.sh_size;
         at += sizeof(Elf64_Sym)) {
      const auto symbol = load<Elf64_Sym>(&object.at(at));
      const std::string_view name = &object.at(section(table.sh_link).sh_offset + symbol.st_name);
      if (symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
          std::ranges::any_of(prefixes,
                              [&](const char* prefix) { return name.starts_with(prefix); }))
        object[at + offsetof(Elf64_Sym, st_other)] |= STV_HIDDEN;
    }
  }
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
