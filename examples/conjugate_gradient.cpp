// Solves Poisson's equation by conjugate gradients. CMakeLists.txt builds the kernels into the
// program, so the machine that runs it needs no compiler.
#include <cmath>
#include <ferry/ferry.hpp>
#include <iostream>
#include <vector>

#include "solver_kernels.ferry.hpp"

constexpr int side = 32;
constexpr int count = side * side;

class Solver {
 public:
  explicit Solver(const ferry::Program& program)
      : laplacian_(program.kernel("apply_laplacian")), axpby_(program.kernel("axpby")) {}

  void multiply(ferry::Buffer<float>& out, const ferry::Buffer<float>& x) const {
    laplacian_.launch(ferry::Grid::covering(side, side), out, x, side);
  }

  /// Returns the x for which A * x = b.
  ferry::Buffer<float> solve(const ferry::Buffer<float>& b) const {
    const ferry::Device device = b.device();
    auto x = device.allocate<float>(count);
    auto residual = device.allocate<float>(count);
    auto direction = device.allocate<float>(count);
    auto product = device.allocate<float>(count);
    x.fill(0);
    ferry::copy(residual, b);
    ferry::copy(direction, b);

    float error = ferry::dot(residual, residual);
    const float goal = error * 1e-13F;
    for (int iteration = 0; iteration < count && error > goal; ++iteration) {
      multiply(product, direction);
      const float step = error / ferry::dot(direction, product);
      combine(x, step, direction, 1);
      combine(residual, -step, product, 1);
      const float next = ferry::dot(residual, residual);
      combine(direction, 1, residual, next / error);
      error = next;
    }
    return x;
  }

 private:
  void combine(ferry::Buffer<float>& y, float a, const ferry::Buffer<float>& x, float b) const {
    axpby_.launch(ferry::Grid::covering(count), y, a, x, b, count);
  }

  ferry::Kernel laplacian_;
  ferry::Kernel axpby_;
};

int main() try {
  const auto device = ferry::Device::open("auto");
  const Solver solver(device.load(solver_kernels));

  // A problem whose answer is known.
  std::vector<float> answer(count);
  for (std::size_t i = 0; i < answer.size(); ++i)
    answer[i] = 2 + std::sin(static_cast<float>(i) / 7);
  ferry::Buffer<float> b = device.allocate<float>(count);
  solver.multiply(b, device.upload(answer));

  const ferry::Report report =
      ferry::compare(solver.solve(b).download(), answer, ferry::Tolerance{.relative = 1e-4});
  std::cout << device.id() << ": " << report;
  return report ? 0 : 1;
} catch (const ferry::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
