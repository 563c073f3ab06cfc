// The smallest kernel: one thread adds two numbers.
#include <ferry/ferry.hpp>
#include <iostream>

constexpr auto source = R"(
  #include <ferry/kernel.h>
  FERRY_KERNEL void add(FERRY_GLOBAL int* sum, int a, int b) { *sum = a + b; }
)";

int main() try {
  const auto device = ferry::Device::open("auto");
  ferry::Buffer<int> sum = device.allocate<int>(1);
  device.compile(source).kernel("add").launch(ferry::Grid::of(1, 1), sum, 19, 23);

  const int result = sum.download().front();
  std::cout << device.id() << ": 19 + 23 = " << result << '\n';
  return result == 42 ? 0 : 1;
} catch (const ferry::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
