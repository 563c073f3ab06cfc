#pragma once

#include <ferry/shape.hpp>
#include <string>
#include <vector>

namespace peers {

struct PermuteCase {
  std::string type;
  std::size_t element_bytes;
  ferry::Shape shape;
  ferry::Axes axes;

  std::string title() const { return type + " " + to_string(shape) + " to " + to_string(axes); }
};

inline std::vector<PermuteCase> permute_suite() {
  return {
#include "../cli/bench/permute_cases.inc"
  };
}

}  // namespace peers
