#pragma once

#include <ferry/ferry.hpp>
#include <functional>
#include <string>
#include <vector>

namespace ferry::cli {

struct Speed {
  Timing timing;
  std::size_t bytes = 0;  ///< The bytes that one run reads and writes; 0 for a launch.

  double gigabytes_per_second() const { return static_cast<double>(bytes) / timing.seconds / 1e9; }
};

/// Ferry's speed, and that of the baseline which limits it. The two are timed in turns.
struct Measurement {
  Speed ferry;
  Speed limit;
  std::string limit_name;
  std::string mismatch;  ///< Empty if every output of both was right.

  /// Ferry's speed as a share of the limit's.
  double ratio() const;
};

struct BenchOptions {
  std::size_t samples = 15;
  /// A case rotates through at least this much data, and at least four times the cache's size.
  std::size_t working_set_bytes = std::size_t{512} << 20;
};

struct PermuteCase {
  std::string type;
  std::size_t element_bytes;
  Shape shape;
  Axes axes;
};

// Each throws Error::Kind::unsupported if the device has too little memory, or no kernels.
Measurement bench_upload(const Device& device, std::size_t bytes, const BenchOptions& options);
Measurement bench_download(const Device& device, std::size_t bytes, const BenchOptions& options);
Measurement bench_add(const Device& device, std::size_t count, const BenchOptions& options);
Measurement bench_permute(const Device& device, const PermuteCase& problem,
                          const BenchOptions& options);
Measurement bench_mirror(const Device& device, std::size_t rows, const BenchOptions& options);
Measurement bench_launch(const Device& device, const BenchOptions& options);

struct BenchCase {
  std::string op;
  std::string name;
  std::function<Measurement(const Device&, const BenchOptions&)> run;
};

std::vector<BenchCase> bench_cases();

}  // namespace ferry::cli
