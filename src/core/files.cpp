#include "core/files.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry {
namespace fs = std::filesystem;
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::string failure(std::string_view verb, const fs::path& path, int code = errno) {
  return fmt::format("cannot {} {}: {}", verb, path.string(),
                     std::generic_category().message(code));
}

bool write_all(const fs::path& path, const char* mode, std::string_view bytes) {
  File file(std::fopen(path.c_str(), mode));
  return file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
         std::fclose(file.release()) == 0;
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file) refuse(failure("read", path));
  std::string bytes;
  std::array<char, 16 * kib> chunk;
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    bytes.append(chunk.data(), count);
    if (bytes.size() > max_bytes) {
      refuse(fmt::format("{} is over the limit of {}", path.string(), format_bytes(max_bytes)));
    }
  }
  if (std::ferror(file.get())) refuse(failure("read", path));
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    if (!write_all(path, "wbe", bytes)) fail(Error::Kind::system, failure("write", path));
    return;
  }
  // Renaming over a link would replace the link and not its file.
  const fs::path target = fs::exists(status) ? fs::canonical(path, ignored) : path;
  const fs::path partial = fmt::format("{}.{:08x}.part", target.string(), std::random_device()());
  if (write_all(partial, "wbxe", bytes) && std::rename(partial.c_str(), target.c_str()) == 0)
    return;
  const int code = errno;
  fs::remove(partial, ignored);
  fail(Error::Kind::system, failure("write", path, code));
}

TemporaryFolder::TemporaryFolder() {
  for (const std::string& parent : {environment("TMPDIR"), {"/tmp"}, {"/dev/shm"}}) {
    std::string name = parent + "/ferry-XXXXXX";
    if (parent.starts_with('/') && mkdtemp(name.data())) {
      path_ = name;
      return;
    }
  }
  fail(Error::Kind::system, failure("create", "a temporary folder"),
       "Set TMPDIR to a folder that you can write.");
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace ferry
