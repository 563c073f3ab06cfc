#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/descriptor.hpp"

namespace ferry {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// A file or a pipe, read from its start. One that cannot be read is refused.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  /// Returns fewer than `bytes` only at the end.
  std::size_t read(void* to, std::size_t bytes);
  /// Unknown for a pipe.
  std::optional<std::size_t> bytes_left() const;

 private:
  std::filesystem::path path_;
  File file_;
};

/// Refuses a file that cannot be read or is larger than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);
[[noreturn]] void refuse_size(std::string_view name, std::size_t max_bytes);

enum class StandardOutput { free, holds_text };

/// For a path that the user gave, before the work. Fails now as write_file would later, as far as
/// that can be foreseen, and refuses to replace a source: an option's value was forgotten.
void check_output(const std::filesystem::path& path,
                  StandardOutput standard_output = StandardOutput::free);

/// Readers see the old file or all of the new one, which takes over its owner and permissions. A
/// pipe, a terminal or standard output is written directly.
void write_file(const std::filesystem::path& path, std::string_view bytes,
                std::string_view more = {});

/// Stands for a file's content: its name, its size and when it last changed. Unlike the time of
/// writing, that time cannot be set back, as by `cp -p` or `touch`.
std::string stamp_of(const std::string& file);

/// Neither has to exist.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);
bool is_standard_output(const std::filesystem::path& path);

/// A file in memory, which a full disk cannot fail and which no ending leaves behind.
class MemoryFile {
 public:
  explicit MemoryFile(const char* name);

  int descriptor() const { return file_.get(); }
  /// By which this process and its children can open it.
  const std::filesystem::path& path() const { return path_; }
  void resize(std::size_t bytes) const;

 private:
  Descriptor file_;
  std::filesystem::path path_;
};

/// A new folder that only this user can enter, removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace ferry
