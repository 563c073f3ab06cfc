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
  bool gives_advice = false;  ///< The checker's, on memory traffic.

  std::vector<std::string> expected;   ///< NAME=FILE
  std::vector<std::string> saved;      ///< NAME=FILE
  std::string against;                 ///< The device of the reference.
  std::string reference;               ///< FILE, FILE:KERNEL or :KERNEL
  GeometryRequest reference_geometry;  ///< If empty, the kernel's.
  std::optional<Tolerance> tolerance;

  /// Every file that it may name.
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
  bool could_be_checked = false;  ///< Of the kernel that ran last.
  backend::Geometry geometry{};
  std::vector<OutputResult> outputs{};
  std::vector<Problem> problems{};
  std::vector<std::string> notes{};
  std::optional<check::Report> checked{};  ///< If a kernel ran on sim.
  std::optional<KernelSpeed> speed{};      ///< If nothing is wrong, and the device is real.

  bool is_right() const;
};

/// A kernel on the CPU can end the process. So this hears which one is about to run, and then an
/// empty name once it has.
using Announce = std::function<void(const std::string& kernel, const LaunchResult& so_far)>;

LaunchResult launch(const LaunchRequest& request, const Announce& announce);

}  // namespace ferry::launch
