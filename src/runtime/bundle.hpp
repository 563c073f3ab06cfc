#pragma once

#include <ferry/program.hpp>

#include "runtime/build.hpp"
#include "runtime/kernel_source.hpp"

// Kernels that are built ahead. docs/architecture.md has the format.
namespace ferry::detail {

struct Bundle {
  source::Unit unit;
  std::vector<std::string> flags;
  std::vector<std::string> instances;
  /// Each backend's binaries, best first. This is empty if another version of Ferry built the
  /// bundle.
  std::map<std::string, std::vector<backend::Binary>> binaries{};
  KernelStructs structs{};
};

std::string encode(const Bundle& bundle);
Bundle decode_bundle(std::string_view bytes);

/// The best of the binaries that the device can run, if there is one.
std::optional<Build> load_best(backend::Device& device, const Bundle& bundle);

}  // namespace ferry::detail
