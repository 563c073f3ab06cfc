#include "source/unit.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/embedded.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "source/directives.hpp"
#include "source/encoding.hpp"
#include "source/host_code.hpp"
#include "source/pasted.hpp"
#include "source/system_headers.hpp"

namespace ferry::embedded {
extern const EmbeddedFile kernel_h;
}

namespace ferry::source {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kernel_header = "ferry/kernel.h";

/// Such a flag leads the compiler to files that the Unit has not read.
bool names_files(const std::string& flag) {
  constexpr std::array prefixes{"-I", "-i", "--include", "--pre-include", "@", "--options-file"};
  return std::ranges::any_of(split(flag, ' '), [&](const std::string& word) {
    return std::ranges::any_of(prefixes,
                               [&](const char* prefix) { return word.starts_with(prefix); });
  });
}

bool reads_the_clock(std::string_view text) {
  return contains(text, "__DATE__") || contains(text, "__TIME__") ||
         contains(text, "__TIMESTAMP__");
}

std::string copy_name(std::size_t index) { return fmt::format("ferry-header-{}.h", index); }

}  // namespace

Unit::Unit(std::string_view bytes, std::string name, const fs::path& folder,
           const std::vector<std::string>& include_dirs, const std::vector<std::string>& defines,
           Search search)
    : name_(std::move(name)) {
  if (bytes.size() > max_source_bytes) refuse_size(name_, max_source_bytes);
  for (const std::string& define : defines) text_ += define_directive(define);

  std::vector<fs::path> dirs(include_dirs.begin(), include_dirs.end());
  if (search == Search::kernel) {
    dirs.insert(dirs.begin(), folder);
    dirs.emplace_back(".");
  }
  for (const fs::path& dir : dirs) {
    std::error_code absent;  // Compilers pass over a folder that is not there, and so does this.
    if (fs::path real = fs::canonical(dir, absent); !absent)
      search_path_.push_back(std::move(real));
  }

  headers_.push_back({kernel_header, std::string(embedded::kernel_h.text)});
  std::error_code none;
  text_ += line_directive(name_) + redirect(clean(bytes, name_), fs::canonical(folder, none));
  for (std::size_t i = 1; i < headers_.size(); ++i) {
    headers_[i].text = redirect(headers_[i].text, headers_[i].path.parent_path());
  }
}

Unit::Unit(std::string name, const std::vector<std::string>& texts,
           const std::vector<std::string>& header_paths)
    : name_(std::move(name)), text_(texts.at(0)) {
  headers_.push_back({kernel_header, std::string(embedded::kernel_h.text)});
  for (const std::string& path : header_paths)
    headers_.push_back({path, texts.at(headers_.size())});
}

Unit Unit::from_file(const std::string& path, const std::vector<std::string>& include_dirs,
                     const std::vector<std::string>& defines, Search search) {
  return {read_file(path, max_source_bytes),
          path,
          fs::path(path).parent_path() / ".",
          include_dirs,
          defines,
          search};
}

std::string Unit::clean(std::string_view bytes, const std::string& name) {
  std::string text =
      with_plain_launches(with_plain_spaces(with_comments_ended(decode(bytes, name))));
  lookalikes_ += find_lookalikes(text, name);
  return text;
}

std::string Unit::redirect(std::string_view text, const fs::path& own_folder) {
  const Includes includes = find_includes(text);
  is_complete_ &= !includes.computed;
  std::string redirected;
  std::size_t done = 0;
  for (const auto& [name, is_quoted, offset] : includes.found) {
    if (offset < done) continue;  // This include lies inside the previous one's name.
    if (const auto index = resolve(name, is_quoted ? own_folder : fs::path())) {
      redirected.append(text.substr(done, offset - done)).append(copy_name(*index));
      done = offset + name.size();
    } else {
      system_includes_.push_back(name);
    }
  }
  return redirected.append(text.substr(done));
}

std::optional<std::size_t> Unit::resolve(const std::string& name, const fs::path& first_folder) {
  if (name == kernel_header) return 0;
  std::vector<fs::path> folders{first_folder};
  folders.insert(folders.end(), search_path_.begin(), search_path_.end());
  for (const fs::path& folder : folders) {
    const fs::path spelled = folder / name;
    std::error_code ignored;
    if (spelled.is_relative() || !fs::is_regular_file(spelled, ignored)) continue;
    // A header that is itself a link still includes what lies beside the link.
    const fs::path path = fs::canonical(spelled.parent_path(), ignored) / spelled.filename();
    if (const auto known = index_by_path_.find(path); known != index_by_path_.end())
      return known->second;
    try {
      headers_.push_back({path, clean(read_file(path, max_source_bytes), path)});
    } catch (const Error& error) {
      // It may be under a false #if, so the refusal waits until the compiler needs the file.
      headers_.push_back({path, error_directive(error.details().problem)});
    }
    return index_by_path_[path] = headers_.size() - 1;
  }
  return {};
}

bool Unit::has_all_headers(const std::vector<std::string>& flags) const {
  return is_complete_ && std::ranges::none_of(flags, names_files);
}

std::optional<CacheKey> Unit::key(const std::vector<std::string>& flags) const {
  if (!has_all_headers(flags) || std::ranges::any_of(texts(), reads_the_clock) ||
      std::ranges::any_of(flags, reads_the_clock))
    return {};
  CacheKey key;
  key.add(text_);
  for (const auto& [path, text] : headers_) key.add(path.string()).add(text);
  for (const std::string& flag : flags) key.add("flag").add(flag);
  for (const std::string& variable : search_variables()) key.add("variable").add(variable);
  return key;
}

std::vector<std::string> Unit::header_paths() const {
  std::vector<std::string> paths;
  for (std::size_t i = 1; i < headers_.size(); ++i) paths.push_back(headers_[i].path);
  return paths;
}

bool Unit::includes_from_system(std::string_view prefix) const {
  return std::ranges::any_of(system_includes_,
                             [&](const std::string& name) { return name.starts_with(prefix); });
}

std::vector<std::string_view> Unit::texts() const {
  std::vector<std::string_view> texts{text_};
  for (std::size_t i = 1; i < headers_.size(); ++i) texts.emplace_back(headers_[i].text);
  return texts;
}

Unit Unit::followed_by(std::string_view text) const {
  Unit longer = *this;
  longer.text_ += fmt::format("\n\n#include \"{}\"\n{}", copy_name(0), text);
  return longer;
}

Unit Unit::device_code(std::string_view wanted) const {
  Unit reduced = *this;
  std::vector<std::string*> texts{&reduced.text_};
  for (std::size_t i = 1; i < headers_.size(); ++i) texts.push_back(&reduced.headers_[i].text);
  const std::size_t end_of_kernels = blank_host_code(texts, wanted);
  const std::string stand_in = copy_name(reduced.headers_.size());
  for (std::string* const text : texts) {
    std::vector<Include> includes = find_includes(*text).found;
    std::ranges::reverse(includes);  // A replacement moves what follows it.
    for (const Include& each : includes) {
      const bool is_after_kernels = text == texts.front() && each.offset > end_of_kernels &&
                                    each.is_quoted &&
                                    std::ranges::count(system_includes_, each.name) != 0;
      if (is_after_kernels || is_librarys_header(each.name))
        text->replace(each.offset, each.name.size(), stand_in);
    }
  }
  // Most such libraries include the headers below, and many files have a `using namespace` for
  // PyTorch's namespaces.
  reduced.headers_.push_back(
      {"library.h", "namespace at {} namespace c10 {} namespace torch {}\n"});
  for (const char* const name : {"cuda_bf16.h", "cuda_fp16.h", "float.h", "stdint.h"})
    reduced.headers_.back().text +=
        fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#endif\n", name);
  return reduced;
}

Error Unit::explain(const Error& error) const {
  Error::Details details = error.details();
  if (error.kind() == Error::Kind::compile) details.problem.insert(0, lookalikes_);
  return Error(details);
}

std::vector<std::string> Unit::write_headers(const TemporaryFolder& scratch) const {
  for (std::size_t i = 0; const auto& [path, text] : headers_) {
    write_file(scratch.path() / copy_name(i++), line_directive(path.string()) + text);
  }
  std::vector<std::string> dirs{scratch.path()};
  if (is_complete_) return dirs;

  // The rest is left to the compiler. Links give each folder a name with no space in it, which
  // OpenCL's options cannot carry.
  std::error_code error;
  fs::create_directory(scratch.path() / "ferry", error);
  fs::copy_file(scratch.path() / copy_name(0), scratch.path() / kernel_header, error);
  for (const fs::path& dir : search_path_) {
    const fs::path link = scratch.path() / fmt::format("ferry-folder-{}", dirs.size());
    fs::create_directory_symlink(dir, link, error);
    dirs.push_back(error ? dir : link);
  }
  return dirs;
}

}  // namespace ferry::source
