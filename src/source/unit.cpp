#include "source/unit.hpp"

#include <utility>

#include "core/arithmetic.hpp"
#include "core/embedded.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "source/directives.hpp"
#include "source/encoding.hpp"

namespace ferry::embedded {
extern const EmbeddedFile kernel_h;
}

namespace ferry::source {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t max_source_bytes = 64 * mib;
constexpr std::string_view kernel_header = "ferry/kernel.h";

void write_header(const fs::path& path, std::string_view name, std::string_view text) {
  std::error_code ignored;  // write_file reports it.
  fs::create_directories(path.parent_path(), ignored);
  write_file(path, line_directive(name).append(text));
}

}  // namespace

Unit::Unit(std::string_view bytes, std::string name, const fs::path& folder,
           const std::vector<std::string>& include_dirs, const std::vector<std::string>& defines)
    : name_(std::move(name)) {
  if (bytes.size() > max_source_bytes) {
    refuse(fmt::format("{} is over the limit of {}", name_, format_bytes(max_source_bytes)));
  }
  for (const std::string& define : defines) text_ += define_directive(define);
  text_ += line_directive(name_) + decode(bytes, name_);

  // Compilers pass over a folder that is not there, and so does this.
  const auto search = [&](const fs::path& dir) {
    std::error_code error;
    if (fs::path real = fs::canonical(dir, error); !error) search_path_.push_back(std::move(real));
  };
  if (!folder.empty()) search(folder);
  for (const std::string& dir : include_dirs) search(dir);
  read_headers(text_);
}

Unit Unit::from_file(const std::string& path, const std::vector<std::string>& include_dirs,
                     const std::vector<std::string>& defines) {
  return {read_file(path, max_source_bytes), path, fs::path(path).parent_path() / ".", include_dirs,
          defines};
}

// Takes each file that a name could mean, which spares knowing each compiler's order of search.
void Unit::read_headers(std::string_view text) {
  std::vector<std::pair<std::string_view, fs::path>> unscanned{{text, {}}};
  while (!unscanned.empty()) {
    const auto [includer, own_folder] = unscanned.back();
    unscanned.pop_back();
    const Includes includes = find_includes(includer);
    has_computed_include_ |= includes.computed;

    std::vector<fs::path> folders = search_path_;
    folders.push_back(own_folder);
    for (const std::string& name : includes.names) {
      if (name == kernel_header) continue;
      for (const fs::path& folder : folders) {
        const fs::path path = folder / name;
        const fs::path normal = path.lexically_normal();
        std::error_code ignored;
        if (path.is_relative() || headers_.contains(normal)) continue;
        if (!fs::is_regular_file(path, ignored)) continue;
        try {
          std::string header = decode(read_file(path, max_source_bytes), path.string());
          unscanned.emplace_back(headers_[normal] = std::move(header), path.parent_path());
        } catch (const Error&) {
          has_unread_header_ = true;  // The compiler will say so, if it needs the file.
        }
      }
    }
  }
}

std::optional<CacheKey> Unit::key() const {
  if (has_computed_include_ || has_unread_header_) return {};
  CacheKey key;
  key.add(text_).add(embedded::kernel_h.text);
  for (const auto& [path, text] : headers_) key.add(path.string()).add(text);
  // With no header found, where Ferry looked makes no difference.
  if (!headers_.empty()) {
    for (const fs::path& dir : search_path_) key.add(dir.string());
  }
  return key;
}

std::vector<std::string> Unit::write_headers(const TemporaryFolder& scratch) const {
  const fs::path built_in = scratch.path() / "built-in";
  write_header(built_in / kernel_header, kernel_header, embedded::kernel_h.text);
  std::vector<std::string> dirs{built_in};

  // The copies keep their places in the tree, so that relative includes still work.
  const auto copy_of = [&](const fs::path& path) {
    return scratch.path() / "tree" / path.relative_path();
  };
  for (const auto& [path, text] : headers_) write_header(copy_of(path), path.string(), text);

  // Links give each folder a name with no space in it, which OpenCL's options cannot carry.
  const auto link_to = [&](const fs::path& dir) {
    const fs::path link = scratch.path() / std::to_string(dirs.size());
    std::error_code error;
    fs::create_directory_symlink(dir, link, error);
    dirs.push_back(error ? dir : link);
  };
  for (const fs::path& dir : search_path_) {
    std::error_code ignored;
    fs::create_directories(copy_of(dir), ignored);
    link_to(copy_of(dir));
  }
  for (const fs::path& dir : search_path_) link_to(dir);  // For what a macro names.
  return dirs;
}

}  // namespace ferry::source
