#pragma once

#include <string>
#include <vector>

#include "launch/named_kernel.hpp"
#include "launch/values.hpp"

namespace ferry::launch {

/// As typed: "1024", "64x48". Each may be empty.
struct GeometryRequest {
  std::string threads;
  std::string grid;
  std::string block;
  std::size_t shared_bytes = 0;

  bool is_given() const { return !(threads + grid + block).empty(); }
};

Grid grid_for(const GeometryRequest& asked, const NamedKernel& kernel,
              const std::vector<LaunchValue>& values);

}  // namespace ferry::launch
