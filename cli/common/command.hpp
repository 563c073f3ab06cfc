#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "output.hpp"
#include "reports.hpp"
#include "tools/bench.hpp"
#include "tools/launch/launch.hpp"
#include "tools/run.hpp"

namespace ferry::cli {

struct PermuteRequest {
  std::string in;
  std::string out;
  std::optional<std::string> axes;
};

struct CompareRequest {
  std::string got;
  std::string want;
  std::string shape;
  std::string type;
};

Status compare(const CompareRequest& request, const ComparisonOptions& options,
               const Output& output);
/// Runs in a child process, since a kernel on the CPU can crash it.
Status launch(tools::LaunchRequest request, const ComparisonOptions& options,
              const tools::Limits& limits, const Output& output);

// An empty device means all of them, for bench the automatic choice, and for permute the CPU.
Status devices(const std::string& device, const Output& output);
Status selftest(const std::string& device, std::optional<std::uint64_t> seed, const Output& output);
Status bench(const std::string& device_id, const std::vector<std::string>& ops,
             const tools::BenchOptions& options, const Output& output);
Status permute(const std::string& device_id, const PermuteRequest& request, const Output& output);

/// Also for `ferry check`. Returns the exit status: with no error found, the program's own.
int run(tools::RunRequest request, const Output& output);
Json blank_run_report();

/// What `ferry devices` lists: everything, or only `device`.
Inventory select_devices(const std::string& device);

}  // namespace ferry::cli
