#include "sim/checker/image.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <utility>

#include "core/text.hpp"

namespace ferry::check {
namespace fs = std::filesystem;
namespace {

std::optional<Segment> segment_in(const dl_phdr_info& file, Address address) {
  using enum Segment::Use;
  std::optional<Segment> found;
  for (const ElfW(Phdr) & header : std::span(file.dlpi_phdr, file.dlpi_phnum)) {
    const bool is_threads = header.p_type == PT_TLS && file.dlpi_tls_data;
    const Address start = is_threads ? reinterpret_cast<Address>(file.dlpi_tls_data)
                                     : file.dlpi_addr + header.p_vaddr;
    if (address - start >= header.p_memsz) continue;
    // Virtual tables lie in a part of the variables that is made constant later.
    if (!is_threads && header.p_type != PT_GNU_RELRO && (header.p_type != PT_LOAD || found))
      continue;
    const bool is_writable = header.p_type == PT_LOAD && (header.p_flags & PF_W) != 0;
    found = {is_threads    ? thread_variables
             : is_writable ? variables
                           : constant,
             start, header.p_memsz, file.dlpi_addr,
             *file.dlpi_name ? file.dlpi_name : "/proc/self/exe"};
  }
  return found;
}

bool is_a_librarys(std::string_view file) {
  return std::ranges::any_of(std::array{"/usr/include/", "/usr/lib/", "/include/c++/",
                                        "/ferry/sim/include/", "/include/ferry/"},
                             [&](const char* part) { return contains(file, part); });
}

/// Undoes the escapes of a #line directive's name, which ends at a quote.
std::string read_name(std::string_view text) {
  std::string name;
  for (std::size_t at = 0; at < text.size() && text[at] != '"'; ++at) {
    const bool is_escape = text[at] == '\\' && at + 1 < text.size();
    if (is_escape) ++at;
    if (is_escape && text[at] == '0' && at + 2 < text.size()) {
      name += static_cast<char>((text[at + 1] - '0') * 8 + (text[at + 2] - '0'));
      at += 2;
    } else {
      name += text[at];
    }
  }
  return name;
}

std::string line_of(std::string_view text, unsigned number) {
  for (; number > 1 && !text.empty(); --number)
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return trim(text.substr(0, text.find('\n')));
}

Dwarf_Word number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value);
  return value;
}

/// Clang leaves out the index that dwarf_addrdie needs.
bool find_unit(Dwarf* dwarf, Dwarf_Addr address, Dwarf_Die& unit) {
  if (dwarf_addrdie(dwarf, address, &unit)) return true;
  for (Dwarf_CU* next = nullptr;
       dwarf_get_units(dwarf, next, &next, nullptr, nullptr, &unit, nullptr) == 0;) {
    if (dwarf_haspc(&unit, address) == 1) return true;
  }
  return false;
}

/// The inlined calls that hold an address, the innermost first.
std::vector<Dwarf_Die> inlined_calls(Dwarf_Die& unit, Dwarf_Addr address) {
  Dwarf_Die* scopes = nullptr;
  if (dwarf_getscopes(&unit, address, &scopes) <= 0) return {};
  Dwarf_Die innermost = *scopes;
  std::free(std::exchange(scopes, nullptr));
  const int count = dwarf_getscopes_die(&innermost, &scopes);
  std::vector<Dwarf_Die> calls(scopes, scopes + std::max(count, 0));
  std::free(scopes);
  std::erase_if(calls,
                [](Dwarf_Die& scope) { return dwarf_tag(&scope) != DW_TAG_inlined_subroutine; });
  return calls;
}

}  // namespace

std::optional<Segment> segment_at(Address address) {
  std::pair<Address, std::optional<Segment>> search{address, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* file, std::size_t, void* data) {
        auto& [wanted, found] = *static_cast<decltype(search)*>(data);
        found = segment_in(*file, wanted);
        return found ? 1 : 0;
      },
      &search);
  return search.second;
}

Image::Image(const fs::path& path, Address bias) : bias_(bias) {
  elf_version(EV_CURRENT);
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  elf_ = elf_begin(file, ELF_C_READ_MMAP, nullptr);
  if (elf_) elf_cntl(elf_, ELF_C_FDREAD);
  close(file);
}

Image::~Image() {
  dwarf_end(dwarf_);
  elf_end(elf_);
}

void Image::read() {
  std::size_t names = 0;
  if (std::exchange(is_read_, true) || !elf_ || elf_getshdrstrndx(elf_, &names) != 0) return;
  dwarf_ = dwarf_begin_elf(elf_, DWARF_C_READ, nullptr);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section));) {
    GElf_Shdr header;
    const char* const name =
        gelf_getshdr(section, &header) ? elf_strptr(elf_, names, header.sh_name) : nullptr;
    const bool has_sources = name && std::string_view(name) == ".ferry_sources";
    Elf_Data* const data = has_sources || (name && header.sh_type == SHT_SYMTAB)
                               ? elf_getdata(section, nullptr)
                               : nullptr;
    if (!data) continue;
    if (has_sources) add_sources({static_cast<const char*>(data->d_buf), data->d_size});
    GElf_Sym symbol;
    for (int i = 0; !has_sources && gelf_getsym(data, i, &symbol); ++i) {
      const char* const text = elf_strptr(elf_, header.sh_link, symbol.st_name);
      if (text && symbol.st_size != 0 && GELF_ST_TYPE(symbol.st_info) != STT_TLS)
        symbols_.push_back({text, bias_ + symbol.st_value, symbol.st_size});
    }
  }
  std::ranges::sort(symbols_, {}, &Symbol::start);
}

/// Each source ends with a NUL, and begins after the #line directive that names it.
void Image::add_sources(std::string_view section) {
  constexpr std::string_view opening = "#line 1 \"";
  for (std::size_t end = 0; (end = section.find('\0')) != std::string_view::npos;
       section.remove_prefix(end + 1)) {
    std::string_view text = section.substr(0, end);
    while (!text.empty()) {
      const std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      if (!line.starts_with(opening)) continue;
      sources_.push_back({read_name(line.substr(opening.size())), text});
    }
  }
}

std::optional<Symbol> Image::symbol_at(Address address) {
  read();
  const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::start);
  if (after == symbols_.begin() || address - after[-1].start >= after[-1].bytes) return {};
  return after[-1];
}

std::optional<Place> Image::place_of(const char* file, unsigned line, const char* folder) const {
  if (!file || line == 0) return {};
  const fs::path base = folder ? folder : "";
  const fs::path path = (base / file).lexically_normal();
  const auto source = std::ranges::find_if(
      sources_, [&](const Source& each) { return (base / each.name).lexically_normal() == path; });
  if (source == sources_.end() && is_a_librarys(path.string())) return {};
  const fs::path near = path.lexically_relative(base);
  const std::string name = near.empty() || *near.begin() == ".." ? path : near;
  if (source == sources_.end()) return Place{name, line};
  // The file that the user named keeps that spelling.
  return Place{source == sources_.begin() ? source->name : name, line, line_of(source->text, line)};
}

std::optional<Place> Image::place_at(Address code) {
  read();
  Dwarf_Die unit;
  if (!dwarf_ || !find_unit(dwarf_, code - bias_, unit)) return {};
  Dwarf_Attribute attribute;
  const char* const folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  Dwarf_Line* const row = dwarf_getsrc_die(&unit, code - bias_);
  int line = 0;
  if (dwarf_lineno(row, &line) != 0) return {};
  auto place = place_of(dwarf_linesrc(row, nullptr, nullptr), static_cast<unsigned>(line), folder);
  Dwarf_Files* files = nullptr;
  // A checked build, which is what has sources, inlines nothing.
  if (place || !sources_.empty() || dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return place;
  for (Dwarf_Die& call : inlined_calls(unit, code - bias_)) {
    place = place_of(dwarf_filesrc(files, number_of(call, DW_AT_call_file), nullptr, nullptr),
                     static_cast<unsigned>(number_of(call, DW_AT_call_line)), folder);
    if (place) break;
  }
  return place;
}

}  // namespace ferry::check
