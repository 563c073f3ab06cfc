#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/finding.hpp"

struct Dwfl;
struct Dwfl_Module;

namespace ferry::check {

using Address = std::uintptr_t;

/// A part of a loaded executable or library.
struct Segment {
  bool is_constant;
  Address bias;  ///< What the loader added to the file's addresses.
  std::string path;
};

std::optional<Segment> segment_at(Address address);
/// The bias of the library that has the checker.
Address own_bias();

struct Symbol {
  std::string_view name;
  Address start;
  std::size_t bytes;
};

/// The symbols, line tables and embedded sources of one loaded executable or library. A lookup of
/// anything that the file lacks returns nothing.
class DebugInfo {
 public:
  DebugInfo(const std::filesystem::path& path, Address bias);
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;
  ~DebugInfo();

  /// Returns whether the file has embedded sources, as every checked build does.
  bool has_sources() const { return !sources_.empty(); }
  std::optional<Symbol> symbol_at(Address address);
  /// The user's line that this code came from, or into which it was inlined.
  std::optional<Place> place_at(Address code);
  /// Returns the place of a line of `file`, as a compiler that ran in `folder` named it. Returns
  /// nothing if the file belongs to a library.
  std::optional<Place> place_of(const char* file, unsigned line, const char* folder);

 private:
  struct Source {
    std::string name;
    std::string_view text;
  };

  void read_symbols();
  void read_sources();
  void add_sources(std::string_view section);

  Dwfl* session_;
  Dwfl_Module* module_;  // Null if the file cannot be read.
  bool has_read_symbols_ = false;
  std::vector<Symbol> symbols_;  // Sorted by address, since libdwfl would search linearly.
  std::vector<Source> sources_;
};

}  // namespace ferry::check
