#include "check/symbols/debug_info.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <link.h>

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
  for (const ElfW(Phdr) & header : std::span(file.dlpi_phdr, file.dlpi_phnum)) {
    if (header.p_type == PT_LOAD && address - (file.dlpi_addr + header.p_vaddr) < header.p_memsz) {
      return Segment{(header.p_flags & PF_W) == 0, file.dlpi_addr,
                     *file.dlpi_name ? file.dlpi_name : "/proc/self/exe"};
    }
  }
  return {};
}

bool is_a_librarys(std::string_view file) {
  return std::ranges::any_of(
      std::array{"/usr/include/", "/usr/lib/", "/include/c++/", "/ferry/sim/include/",
                 "/include/ferry/", "/include/ATen/", "/include/c10/", "/include/torch/",
                 "/include/pybind11/", "/include/ferry_torch/"},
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

/// The compilation unit that holds an address, or null.
Dwarf_Die* find_unit(Dwfl_Module* module, Address address, Dwarf_Addr& bias) {
  // Clang leaves out the index that dwfl_module_addrdie needs.
  Dwarf_Die* unit = nullptr;
  do unit = dwfl_module_nextcu(module, unit, &bias);
  while (unit && dwarf_haspc(unit, address - bias) != 1);
  return unit;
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

Address own_bias() {
  // Keep only the number: leaks are looked up at exit, when a static Segment may have been
  // destroyed.
  static const Address bias =
      segment_at(reinterpret_cast<Address>(&segment_at)).value_or(Segment{}).bias;
  return bias;
}

DebugInfo::DebugInfo(const fs::path& path, Address bias) {
  // Users' programs carry their own line tables, so no separate debug file or server is consulted.
  static constexpr Dwfl_Callbacks callbacks{
      .find_elf = nullptr,
      .find_debuginfo = [](Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*,
                           GElf_Word, char**) { return -1; },
      .section_address = nullptr,
      .debuginfo_path = nullptr};
  session_ = dwfl_begin(&callbacks);
  module_ = dwfl_report_elf(session_, path.c_str(), path.c_str(), -1, bias, true);
  dwfl_report_end(session_, nullptr, nullptr);
  // Loading the DWARF now also closes the file's descriptor, of which a program has a limited
  // number.
  Dwarf_Addr unused = 0;
  dwfl_module_getdwarf(module_, &unused);
  if (module_) read_sources();
}

DebugInfo::~DebugInfo() { dwfl_end(session_); }

void DebugInfo::read_symbols() {
  if (std::exchange(has_read_symbols_, true) || !module_) return;
  for (int i = 0, count = dwfl_module_getsymtab(module_); i < count; ++i) {
    GElf_Sym symbol;
    GElf_Addr start = 0;
    const char* const name =
        dwfl_module_getsym_info(module_, i, &symbol, &start, nullptr, nullptr, nullptr);
    if (name && symbol.st_size != 0 && GELF_ST_TYPE(symbol.st_info) != STT_TLS)
      symbols_.push_back({name, start, symbol.st_size});
  }
  std::ranges::sort(symbols_, {}, &Symbol::start);
}

void DebugInfo::read_sources() {
  GElf_Addr bias = 0;
  Elf* const elf = dwfl_module_getelf(module_, &bias);
  std::size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    const char* const name =
        gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : nullptr;
    if (!name || std::string_view(name) != ".ferry_sources") continue;
    if (const Elf_Data* const data = elf_getdata(section, nullptr))
      add_sources({static_cast<const char*>(data->d_buf), data->d_size});
  }
}

/// Each source ends with a NUL, and begins after the #line directive that names it.
void DebugInfo::add_sources(std::string_view section) {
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

std::optional<Symbol> DebugInfo::symbol_at(Address address) {
  read_symbols();
  const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::start);
  if (after == symbols_.begin() || address - after[-1].start >= after[-1].bytes) return {};
  return after[-1];
}

std::optional<Place> DebugInfo::place_of(const char* file, unsigned line, const char* folder) {
  if (!file || line == 0) return {};
  const fs::path base = folder ? folder : "";
  const fs::path path = (base / file).lexically_normal();
  const auto source = std::ranges::find_if(
      sources_, [&](const Source& each) { return (base / each.name).lexically_normal() == path; });
  if (source == sources_.end() && is_a_librarys(path.string())) return {};
  const fs::path near = path.lexically_relative(base);
  const std::string name = near.empty() || *near.begin() == ".." ? path : near;
  if (source == sources_.end()) return Place{name, line};
  // The main source keeps the spelling with which the user named it.
  return Place{source == sources_.begin() ? source->name : name, line, line_of(source->text, line)};
}

std::optional<Place> DebugInfo::place_at(Address code) {
  Dwarf_Addr bias = 0;
  Dwarf_Die* const unit = find_unit(module_, code, bias);
  if (!unit) return {};
  Dwarf_Attribute attribute;
  const char* const folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
  Dwarf_Line* const row = dwarf_getsrc_die(unit, code - bias);
  int line = 0;
  if (dwarf_lineno(row, &line) != 0) return {};
  auto place = place_of(dwarf_linesrc(row, nullptr, nullptr), static_cast<unsigned>(line), folder);
  Dwarf_Files* files = nullptr;
  if (place || dwarf_getsrcfiles(unit, &files, nullptr) != 0) return place;
  for (Dwarf_Die& call : inlined_calls(*unit, code - bias)) {
    place = place_of(dwarf_filesrc(files, number_of(call, DW_AT_call_file), nullptr, nullptr),
                     static_cast<unsigned>(number_of(call, DW_AT_call_line)), folder);
    if (place) break;
  }
  return place;
}

}  // namespace ferry::check
