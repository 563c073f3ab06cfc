#pragma once

#include <ferry/ferry.hpp>
#include <functional>
#include <vector>

namespace peers {

/// The parameters of each kernel in suite.cu.
struct Arguments {
  float* __restrict out;
  const float* __restrict a;
  const float* __restrict b;
  const int* __restrict indices;
  int n;
};

struct SuiteCase {
  const char* kernel;
  ferry::Grid grid;
  int n;
  /// How many floats there are in `out`, and in each of `a` and `b`. Those are random, from 0 to 1.
  int outputs;
  int inputs;
  /// The same job as a plain loop. It has this many pieces, which threads share out.
  int pieces;
  void (*loop)(Arguments arguments, int begin, int end);
  std::vector<int> indices{0};
};

std::vector<SuiteCase> suite();

}  // namespace peers
