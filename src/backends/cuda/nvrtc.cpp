#include "backends/cuda/nvrtc.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/library.hpp"
#include "core/text.hpp"

namespace ferry::backend::cuda {
namespace fs = std::filesystem;
namespace {

constexpr int oldest_major = 11;

std::vector<fs::path> children(const fs::path& folder, std::string_view prefix = "") {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (entry->path().filename().string().starts_with(prefix)) found.push_back(entry->path());
  }
  std::ranges::sort(found, std::greater());
  return found;
}

/// Folders that may hold the library. Relative ones are left out: they could be anyone's.
class Places {
 public:
  void add_toolkit(const fs::path& root) {
    add(root / "lib64");
    add(root / "lib");
  }

  /// pip's wheels unpack into nvidia/cuda_nvrtc, or from CUDA 13 on into nvidia/cu13.
  void add_packages(const fs::path& packages) {
    for (const fs::path& package : children(packages / "nvidia", "cu")) add(package / "lib");
  }

  void add_python(const fs::path& prefix) {
    for (const fs::path& python : children(prefix / "lib", "python3")) {
      add_packages(python / "site-packages");
      add_packages(python / "dist-packages");
    }
  }

  /// Leaves the search to the loader: LD_LIBRARY_PATH and the system's folders.
  void add_loader() { folders_.emplace_back(); }

  const std::vector<fs::path>& folders() const { return folders_; }

 private:
  void add(const fs::path& folder) {
    if (folder.is_absolute() && std::ranges::count(folders_, folder) == 0) {
      folders_.push_back(folder);
    }
  }

  std::vector<fs::path> folders_;
};

/// What the user has activated comes first, then the system's, then whatever can be found.
Places search_places() {
  Places places;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    places.add_toolkit(environment(variable));
  }
  places.add_python(environment("VIRTUAL_ENV"));
  places.add_python(environment("CONDA_PREFIX"));
  places.add_loader();
  places.add_toolkit("/usr/local/cuda");
  places.add_toolkit("/opt/cuda");
  for (const fs::path& toolkit : children("/usr/local", "cuda-")) places.add_toolkit(toolkit);
  for (const std::string& dir : split(environment("PYTHONPATH"), ':')) places.add_packages(dir);
  places.add_python(fs::path(environment("HOME")) / ".local");
  for (const std::string& bin : split(environment("PATH"), ':')) {
    const fs::path prefix = (fs::path(bin) / "..").lexically_normal();
    places.add_toolkit(prefix);
    places.add_python(prefix);
  }
  return places;
}

std::vector<std::string> headers_beside(const fs::path& library) {
  const fs::path root = library.parent_path().parent_path();
  std::vector<fs::path> candidates{root / "include", root.parent_path() / "cuda_runtime/include"};
  for (const fs::path& target : children(root / "targets"))
    candidates.push_back(target / "include");
  for (const fs::path& dir : candidates) {
    std::error_code ignored;
    if (fs::exists(dir / "cuda_fp16.h", ignored)) return {dir, dir / "cccl"};
  }
  return {};
}

Nvrtc load_nvrtc(const std::string& name) {
  const Library library(name);
  Nvrtc nvrtc;
#define FERRY_BIND(member, symbol, ...) library.bind(nvrtc.member, #symbol);
  FERRY_NVRTC_FUNCTIONS(FERRY_BIND)
#undef FERRY_BIND
  std::error_code ignored;
  nvrtc.path = fs::canonical(library.path(), ignored);
  nvrtc.include_dirs = headers_beside(nvrtc.path);

  // NVRTC loads this by its soname, which works outside the loader's path only if it is loaded.
  int major = 0;
  int minor = 0;
  nvrtc.version(&major, &minor);
  const fs::path builtins =
      nvrtc.path.parent_path() / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
  if (fs::exists(builtins, ignored)) static_cast<void>(Library(builtins));
  return nvrtc;
}

}  // namespace

std::vector<std::string> nvrtc_candidates(int driver_major) {
  if (std::string chosen = environment("FERRY_NVRTC_LIBRARY"); !chosen.empty()) return {chosen};
  std::vector<std::string> candidates;
  const Places places = search_places();
  for (const fs::path& folder : places.folders()) {
    for (int major = driver_major; major >= oldest_major; --major) {
      const fs::path path =
          folder / fmt::format("libnvrtc.so.{}{}", major, major == 11 ? ".2" : "");
      std::error_code ignored;
      if (folder.empty() || fs::exists(path, ignored)) candidates.push_back(path);
    }
  }
  return candidates;
}

Nvrtc find_nvrtc(int driver_major) {
  std::string problem = "compiling needs NVRTC, CUDA's run-time compiler, and none was found";
  const std::vector<std::string> candidates = nvrtc_candidates(driver_major);
  for (const std::string& candidate : candidates) {
    try {
      return load_nvrtc(candidate);
    } catch (const Error& error) {
      if (contains(candidate, "/") || candidates.size() == 1) {
        problem += "\n" + error.details().problem;
      }
    }
  }
  fail(Error::Kind::unavailable, problem,
       fmt::format("Install the CUDA {0} toolkit, or `pip install {1}`, or `conda install "
                   "cuda-nvrtc={0}`; or set FERRY_NVRTC_LIBRARY to the path of libnvrtc.so.",
                   driver_major,
                   driver_major >= 13 ? fmt::format("\"nvidia-cuda-nvrtc=={}.*\"", driver_major)
                                      : fmt::format("nvidia-cuda-nvrtc-cu{}", driver_major)));
}

}  // namespace ferry::backend::cuda
