#pragma once

#include <functional>

#include "launch/speed.hpp"
#include "launch/threads.hpp"
#include "ndarray/array_pair.hpp"
#include "report/finding.hpp"

namespace ferry::launch {

struct LaunchRequest {
  KernelChoice kernel;
  CompileOptions compile;
  std::vector<std::string> arguments;  ///< NAME=VALUE
  GeometryRequest geometry;
  std::uint64_t seed = 1;
  std::size_t repeats = 3;
  bool gives_advice = false;  ///< Whether the checker advises on memory traffic.

  std::vector<std::string> expected;   ///< NAME=FILE
  std::vector<std::string> saved;      ///< NAME=FILE
  std::string against;                 ///< The device of the reference.
  std::string reference;               ///< FILE, FILE:KERNEL or :KERNEL
  GeometryRequest reference_geometry;  ///< If empty, the kernel's geometry is used.
  std::optional<Tolerance> tolerance;

  /// Lists every file that the request may name.
  std::vector<std::string> files() const;
};

struct OutputResult {
  std::string name;
  std::string against;  ///< What it was compared with; empty if nothing.
  Report report;
  std::optional<ArrayPair> pair{};
};

struct LaunchResult {
  DeviceInfo device;
  backend::Signature signature;
  bool could_be_checked = false;  ///< Whether the kernel that ran last could also run on sim.
  backend::Geometry geometry{};
  std::vector<OutputResult> outputs{};
  std::vector<Problem> problems{};
  std::vector<std::string> notes{};
  std::optional<check::Report> checked{};  ///< Set if a kernel ran on sim.
  std::optional<KernelSpeed> speed{};      ///< Set if nothing is wrong and the device is real.

  bool is_right() const;
};

/// A kernel on the CPU can end the process. So this callback gets the name of each kernel that is
/// about to run, and an empty name once it has finished.
using Announce = std::function<void(const std::string& kernel, const LaunchResult& so_far)>;

LaunchResult launch(const LaunchRequest& request, const Announce& announce);

}  // namespace ferry::launch
