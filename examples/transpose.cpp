// A built-in operation, which runs on every device.
#include <ferry/ferry.hpp>
#include <iostream>
#include <numeric>
#include <vector>

int main() try {
  const std::size_t rows = 1000;
  const std::size_t cols = 1500;
  std::vector<float> matrix(rows * cols);
  std::iota(matrix.begin(), matrix.end(), 0.0F);

  const auto device = ferry::Device::open("auto");
  ferry::Buffer<float> turned = device.allocate<float>(rows * cols);
  ferry::transpose(turned, device.upload(matrix), rows, cols);

  std::vector<float> want(rows * cols);
  for (std::size_t i = 0; i < want.size(); ++i) want[i] = matrix[i % rows * cols + i / rows];
  const ferry::Report report = ferry::compare(turned.download(), want, ferry::Tolerance::exact());
  std::cout << device.id() << ": " << report;
  return report ? 0 : 1;
} catch (const ferry::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
