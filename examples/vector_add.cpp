// A kernel of your own, from one source for CUDA and OpenCL.
#include <ferry/ferry.hpp>
#include <iostream>
#include <vector>

constexpr auto source = R"(
  #include <ferry/kernel.h>
  FERRY_KERNEL void add(FERRY_GLOBAL const float* a, FERRY_GLOBAL const float* b,
                        FERRY_GLOBAL float* c, int n) {
    const ferry_u64 i = ferry_global_index(0);
    if (i < n) c[i] = a[i] + b[i];
  }
)";

int main() try {
  const std::size_t n = 100'000;
  std::vector<float> host_a(n);
  std::vector<float> host_b(n);
  std::vector<float> want(n);
  for (std::size_t i = 0; i < n; ++i) {
    host_a[i] = static_cast<float>(i);
    host_b[i] = 0.25F * static_cast<float>(n - i);
    want[i] = host_a[i] + host_b[i];
  }

  const auto device = ferry::Device::open("auto");
  const ferry::Buffer<float> a = device.upload(host_a);
  const ferry::Buffer<float> b = device.upload(host_b);
  ferry::Buffer<float> c = device.allocate<float>(n);

  const ferry::Kernel add = device.compile(source).kernel("add");
  add.launch(ferry::Grid::covering(n), a, b, c, n);

  const ferry::Report report = ferry::compare(c.download(), want);
  std::cout << device.id() << ": " << report;
  return report ? 0 : 1;
} catch (const ferry::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
