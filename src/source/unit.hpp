#pragma once

#include <deque>
#include <ferry/error.hpp>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/disk_cache.hpp"
#include "core/files.hpp"

namespace ferry::source {

/// The limit on the size of a source, and of each header.
constexpr std::size_t max_source_bytes = 64 * mib;

/// A source and all that it may include, read once. Ferry resolves each #include itself and points
/// it at a copy. So every compiler finds the same headers, in any encoding, and a binary always
/// matches its cache key.
class Unit {
 public:
  /// For a `kernel`, any header is looked for in the source's folder, then in `include_dirs`, then
  /// in the working directory, where some drivers would look anyway. A `program` has the rules of a
  /// C compiler, and leaves the system's headers to it.
  enum class Search { kernel, program };

  /// `name` is for messages.
  Unit(std::string_view bytes, std::string name, const std::filesystem::path& folder,
       const std::vector<std::string>& include_dirs, const std::vector<std::string>& defines,
       Search search = Search::kernel);

  /// Restores a unit that has all its headers, from what texts() and header_paths() returned.
  Unit(std::string name, const std::vector<std::string>& texts,
       const std::vector<std::string>& header_paths);

  static Unit from_file(const std::string& path, const std::vector<std::string>& include_dirs,
                        const std::vector<std::string>& defines, Search search = Search::kernel);

  const std::string& name() const { return name_; }
  /// The source after its defines, with its lines numbered as the user sees them.
  const std::string& text() const { return text_; }

  /// False if the source, compiled with these flags, may include a file of the user's that was not
  /// read.
  bool has_all_headers(const std::vector<std::string>& flags) const;
  /// Returns the cache key, or nothing if a header may be missing or the result may depend on the
  /// time.
  std::optional<CacheKey> key(const std::vector<std::string>& flags = {}) const;

  /// The files that were read besides the source, some perhaps under a false #if.
  std::vector<std::string> header_paths() const;
  /// The names in its #includes that were not found among the user's folders.
  const std::vector<std::string>& system_includes() const { return system_includes_; }
  /// Returns whether the source or a header includes a system header whose name starts with
  /// `prefix`.
  bool includes_from_system(std::string_view prefix) const;

  /// The source and the user's headers.
  std::vector<std::string_view> texts() const;
  /// Returns a copy of this unit with `text` appended.
  Unit followed_by(std::string_view text) const;

  /// Returns a copy without host code, for a file whose host code does not compile here. The copy
  /// also drops each header that was not found in the user's folders, if it is a known library's or
  /// is included after all kernels. `wanted` is a kernel's name.
  Unit device_code(std::string_view wanted) const;

  /// Puts any lookalike punctuation, which compilers explain badly, ahead of a compile error.
  Error explain(const Error& error) const;

  /// Writes the copies, and returns the folders for a compiler to search.
  std::vector<std::string> write_headers(const TemporaryFolder& scratch) const;

 private:
  struct Header {
    std::filesystem::path path;
    std::string text;
  };

  std::string clean(std::string_view bytes, const std::string& name);
  /// `text` with each include that can be resolved pointed at its copy.
  std::string redirect(std::string_view text, const std::filesystem::path& own_folder);
  /// The header's place in headers_, where it is added if it is new.
  std::optional<std::size_t> resolve(const std::string& name,
                                     const std::filesystem::path& first_folder);

  std::string name_;
  std::string text_;
  std::string lookalikes_;
  std::vector<std::string> system_includes_;
  std::vector<std::filesystem::path> search_path_;
  std::deque<Header> headers_;  // The first is <ferry/kernel.h>.
  std::map<std::string, std::size_t> index_by_path_;
  bool is_complete_ = true;
};

}  // namespace ferry::source
