#include "ops/reduce/pass.hpp"

#include <algorithm>

namespace ferry::ops {

std::vector<Slabs> reduction_steps(const Shape& shape, const Axes& axes) {
  struct Run {
    std::size_t extent;
    bool goes;
  };
  std::vector<Run> runs{{1, false}};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool goes = std::ranges::count(axes, static_cast<std::int64_t>(axis)) != 0;
    if (goes != runs.back().goes && shape[axis] > 1) runs.push_back({1, goes});
    runs.back().extent *= shape[axis];
  }
  if (runs.size() == 1) return {{1, 1, runs.front().extent}};

  std::vector<Slabs> steps;
  while (std::ranges::any_of(runs, &Run::goes)) {
    const auto longest =
        std::ranges::max_element(runs, {}, [](Run run) { return run.goes ? run.extent : 0; });
    Slabs& step = steps.emplace_back(Slabs{1, longest->extent, 1});
    *longest = {1, false};
    for (auto run = runs.begin(); run != runs.end(); ++run)
      (run < longest ? step.count : step.columns) *= run->extent;
  }
  return steps;
}

}  // namespace ferry::ops
