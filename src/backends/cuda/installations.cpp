#include "backends/cuda/installations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/process.hpp"
#include "core/text.hpp"

namespace ferry::backend::cuda {
namespace fs = std::filesystem;
namespace {

std::vector<fs::path> children(const fs::path& folder, std::string_view prefix = "") {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (entry->path().filename().string().starts_with(prefix)) found.push_back(entry->path());
  }
  std::ranges::sort(found, std::greater());
  return found;
}

/// Folders that may hold NVRTC. Relative paths are left out, since they could lead to anyone's
/// files.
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

/// Returns the name to give pip. Up to CUDA 12, a wheel has the major version in its name.
std::string wheel(std::string_view part, int major) {
  return major >= 13 ? fmt::format("\"nvidia-cuda-{}=={}.*\"", part, major)
                     : fmt::format("nvidia-cuda-{}-cu{}", part, major);
}

}  // namespace

std::vector<std::string> nvrtc_candidates(int driver_major) {
  if (std::string chosen = environment("FERRY_NVRTC_LIBRARY"); !chosen.empty()) return {chosen};
  std::vector<std::string> candidates;
  const Places places = search_places();
  for (const fs::path& folder : places.folders()) {
    for (int major = driver_major; major >= major_of(oldest_release); --major) {
      const fs::path path =
          folder / fmt::format("libnvrtc.so.{}{}", major, major == 11 ? ".2" : "");
      std::error_code ignored;
      if (folder.empty() || fs::exists(path, ignored)) candidates.push_back(path);
    }
  }
  return candidates;
}

std::vector<std::string> nvcc_candidates(const fs::path& nvrtc) {
  std::vector<std::string> names{environment("FERRY_NVCC")};
  if (names.front().empty()) {
    // A toolkit's libraries are in lib64, or in targets/x86_64-linux/lib.
    const fs::path root = nvrtc.parent_path().parent_path();
    const fs::path above = root.parent_path();
    names = {(above.filename() == "targets" ? above.parent_path() : root) / "bin/nvcc"};
    for (const std::string& bin : split(environment("PATH"), ':')) names.push_back(bin + "/nvcc");
  }
  std::vector<std::string> candidates;
  for (const std::string& name : names) {
    const std::string path = find_program(name);
    const auto is_the_same = [&](const std::string& other) {
      std::error_code ignored;
      return fs::equivalent(path, other, ignored);
    };
    if (!path.empty() && std::ranges::none_of(candidates, is_the_same)) candidates.push_back(path);
  }
  return candidates;
}

std::vector<std::string> headers_beside(const fs::path& nvrtc) {
  std::error_code ignored;
  const fs::path root = nvrtc.parent_path().parent_path();
  std::vector<fs::path> candidates{root / "include"};
  for (const fs::path& target : children(root / "targets"))
    candidates.push_back(target / "include");
  for (const fs::path& dir : candidates) {
    if (fs::exists(dir / "cuda_fp16.h", ignored)) return {dir, dir / "cccl"};
  }
  // Up to CUDA 12, each wheel has a folder of its own.
  std::vector<std::string> dirs;
  for (const char* const package : {"cuda_runtime", "cuda_cccl", "cuda_nvcc"}) {
    const fs::path dir = root.parent_path() / package / "include";
    if (fs::exists(dir, ignored)) dirs.push_back(dir);
  }
  return dirs;
}

// Matching the prefix "cuda" would not do, since many projects have a cuda_utils.h of their own.
bool is_cuda_header(std::string_view name) {
  constexpr std::string_view files_and_folders =
      "builtin_types.h cooperative_groups.h cuComplex.h cuda.h cuda_awbarrier.h cuda_bf16.h "
      "cuda_fp16.h cuda_fp4.h cuda_fp6.h cuda_fp8.h cuda_pipeline.h cuda_runtime.h "
      "cuda_runtime_api.h device_functions.h device_launch_parameters.h math_constants.h mma.h "
      "vector_functions.h vector_types.h cooperative_groups/ crt/ cub/ cuda/ nv/ thrust/";
  return std::ranges::any_of(split(files_and_folders, ' '), [&](const std::string& known) {
    return known.ends_with('/') ? name.starts_with(known) : name == known;
  });
}

std::string advice_on_nvrtc(const Gpu& gpu) {
  const int major = newest_major_for(gpu);
  if (major == 0) {
    return fmt::format(
        "Ferry compiles with CUDA {} or later, which needs sm_35 and a driver of CUDA {}. Copies "
        "work without it, and OpenCL may run your kernels.",
        format_version(oldest_release), major_of(oldest_release));
  }
  const std::string conda =
      major == 11 ? "cudatoolkit=11" : fmt::format("cuda-nvrtc={0} cuda-cudart-dev={0}", major);
  std::string advice = fmt::format(
      "Install the CUDA {} toolkit, or `pip install {} {}`, or `conda install {}`; or set "
      "FERRY_NVRTC_LIBRARY to the path of libnvrtc.so.",
      major, wheel("nvrtc", major), wheel("runtime", major), conda);
  if (major == major_of(gpu.driver_version)) return advice;
  return fmt::format("CUDA {} is the last for sm_{}. {}", major, gpu.architecture, advice);
}

std::string advice_on_headers(int major) {
  std::string ways = fmt::format("`pip install {} {} {}`", wheel("runtime", major),
                                 wheel("cccl", major), wheel(major >= 13 ? "crt" : "nvcc", major));
  if (major >= 12)
    ways += fmt::format(" or `conda install cuda-cudart-dev={0} cuda-crt={0}`", major);
  return fmt::format("Install CUDA's headers beside it with {}, or install the CUDA {} toolkit.",
                     ways, major);
}

}  // namespace ferry::backend::cuda
