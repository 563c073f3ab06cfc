#include "core/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <random>
#include <tuple>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry {
namespace fs = std::filesystem;
namespace {

std::string failure(std::string_view verb, const fs::path& path, int code = errno) {
  return fmt::format("cannot {} {}: {}", verb, path.string(),
                     std::generic_category().message(code));
}

using Status = struct stat;

bool write_all(std::FILE* file, std::string_view bytes, std::string_view more) {
  const auto put = [&](std::string_view part) {
    return part.empty() || std::fwrite(part.data(), 1, part.size(), file) == part.size();
  };
  return file && put(bytes) && put(more) && std::fflush(file) == 0;
}

/// Follows symbolic links to their target, which need not exist yet. Renaming over a link would
/// replace the link itself.
fs::path behind_links(const fs::path& path) {
  std::error_code failed;
  fs::path target = fs::absolute(path, failed);
  for (int links = 0; links < 40 && fs::is_symlink(target, failed); ++links) {
    target = target.parent_path() / fs::read_symlink(target, failed);
  }
  return target;
}

void require_written(bool succeeded, const fs::path& path) {
  if (!succeeded) fail(Error::Kind::system, failure("write", path));
}

/// A new file that will replace another. Where the file system allows, it has no name until it is
/// published, so even a process that is killed leaves nothing behind.
class Draft {
 public:
  explicit Draft(const fs::path& folder)
      : path_(folder / fmt::format(".ferry-{:08x}.part", std::random_device()())) {
    const int unnamed = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (unnamed >= 0) {
      file_.reset(fdopen(unnamed, "wb"));
      handle_ = fmt::format("/proc/self/fd/{}", unnamed);
    }
    if (!file_ || access(handle_.c_str(), F_OK) != 0) {
      file_.reset(std::fopen(path_.c_str(), "wbxe"));
      handle_.clear();
    }
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path_.c_str()); }

  std::FILE* file() const { return file_.get(); }

  /// Takes over the old file's owner and permissions, and syncs. The old file may be the only copy
  /// of its data, so the new one has to be on the disk before it replaces it.
  bool succeed(const Status& old) const {
    // Neither is possible for every user, or on every file system.
    std::ignore = fchown(fileno(file()), old.st_uid, old.st_gid);
    std::ignore = fchmod(fileno(file()), old.st_mode & ACCESSPERMS);
    return fdatasync(fileno(file())) == 0;
  }

  bool publish(const fs::path& target) {
    const bool is_named = handle_.empty() || linkat(AT_FDCWD, handle_.c_str(), AT_FDCWD,
                                                    path_.c_str(), AT_SYMLINK_FOLLOW) == 0;
    return is_named && std::fclose(file_.release()) == 0 &&
           std::rename(path_.c_str(), target.c_str()) == 0;
  }

 private:
  fs::path path_;
  std::string handle_;  // The /proc path through which an unnamed file can be linked.
  File file_;
};

void require_writable(const fs::path& path) {
  const bool exists = access(path.c_str(), W_OK) == 0;
  require_written(exists || errno == ENOENT, path);
  std::error_code ignored;
  // A regular file is replaced by a new one in its folder.
  if (!exists || is_regular_file(path, ignored))
    require_written(access(behind_links(path).parent_path().c_str(), W_OK) == 0, path);
}

bool is_named_like_a_source(const fs::path& path) {
  constexpr std::array extensions{".c",   ".C", ".cc", ".cl",  ".cpp", ".cu",  ".CU", ".cuh",
                                  ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inl", ".mlu"};
  return std::ranges::count(extensions, path.extension()) != 0;
}

}  // namespace

InputFile::InputFile(fs::path path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rbe")) {
  if (!file_) refuse(failure("read", path_));
}

std::size_t InputFile::read(void* to, std::size_t bytes) {
  const std::size_t count = std::fread(to, 1, bytes, file_.get());
  if (std::ferror(file_.get())) refuse(failure("read", path_));
  return count;
}

std::optional<std::size_t> InputFile::bytes_left() const {
  Status status{};
  if (fstat(fileno(file_.get()), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return static_cast<std::size_t>(status.st_size - ftello(file_.get()));
}

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  InputFile file(path);
  std::string bytes;
  std::array<char, 16 * kib> chunk;
  while (const std::size_t count = file.read(chunk.data(), chunk.size())) {
    bytes.append(chunk.data(), count);
    if (bytes.size() > max_bytes) refuse_size(path.string(), max_bytes);
  }
  return bytes;
}

void refuse_size(std::string_view name, std::size_t max_bytes) {
  refuse(fmt::format("{} is over the limit of {}", name, format_bytes(max_bytes)));
}

void check_output(const fs::path& path, StandardOutput standard_output) {
  if (standard_output == StandardOutput::holds_text && (path == "-" || is_standard_output(path)))
    refuse(fmt::format("{} is standard output, which holds the command's text", path.string()),
           "Name a file.");
  if (path == "-") refuse("- is no name for this output", "Write /dev/stdout, or ./- for a file.");
  if (is_standard_output(path)) return;
  require_writable(path);
  std::error_code ignored;
  if (is_named_like_a_source(path) && exists(path, ignored))
    refuse(fmt::format("the output would replace {}, which is a source", path.string()));
}

void write_file(const fs::path& path, std::string_view bytes, std::string_view more) {
  // The shell may have opened it for appending, or for several commands.
  if (is_standard_output(path)) return require_written(write_all(stdout, bytes, more), path);
  require_writable(path);
  Status old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    const File file(std::fopen(path.c_str(), "wbe"));
    return require_written(write_all(file.get(), bytes, more), path);
  }
  const fs::path target = behind_links(path);
  Draft draft(target.parent_path());
  require_written(write_all(draft.file(), bytes, more) && (!exists || draft.succeed(old)) &&
                      draft.publish(target),
                  path);
}

std::string stamp_of(const std::string& file) {
  Status status{};
  stat(file.c_str(), &status);
  return fmt::format("{} {} {}.{}\n", file, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent) ||
         behind_links(a).lexically_normal() == behind_links(b).lexically_normal();
}

bool is_standard_output(const fs::path& path) {
  Status named{};
  Status output{};
  return stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
         named.st_dev == output.st_dev && named.st_ino == output.st_ino;
}

MemoryFile::MemoryFile(const char* name)
    : file_(memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING)),
      path_(fmt::format("/proc/{}/fd/{}", getpid(), file_.get())) {
  if (!file_) fail(Error::Kind::system, failure("create", "a file in memory"));
}

void MemoryFile::resize(std::size_t bytes) const {
  require_written(ftruncate(file_.get(), static_cast<off_t>(bytes)) == 0, "a file in memory");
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
