#pragma once

#include <string>
#include <vector>

#include "planted/planted.h"

namespace test {

/// What a kernel's inputs are drawn from.
enum class Data {
  normal,
  uniform,   ///< From 0 to 1.
  faint,     ///< Normal, times 0.01.
  wide,      ///< Normal, times 40.
  negative,  ///< Normal, minus 200.
  bytes,     ///< Whole numbers from 0 to 255.
};

struct Sizes {
  int m, n, k;
};

struct PlantedBug {
  std::string kernel;
  Bug bug;
  std::string name;
  Data data;
  Sizes sizes;
  /// Each cause whose definition holds of the result. `unknown` is neither true nor false.
  std::vector<std::string> true_causes;
};

/// The causes are model-labelled, from the kernels' source and before any comparison was run. One
/// was added afterwards: a layer norm that divides by one less is linear in each column.
const std::vector<PlantedBug>& planted_bugs();

}  // namespace test
