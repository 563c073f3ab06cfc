// Copies data to the device and back: a blocking upload from ordinary memory, and then an
// asynchronous download into pinned memory.
#include <ferry/ferry.hpp>
#include <iostream>
#include <numeric>
#include <vector>

int main() try {
  const auto device = ferry::Device::open("auto");
  std::vector<int> sent(1024);
  std::iota(sent.begin(), sent.end(), 1);

  const ferry::Buffer<int> buffer = device.upload(sent);
  ferry::Pinned<int> received = device.allocate_pinned<int>(sent.size());
  const ferry::Queue queue = device.create_queue();
  buffer.download_async(queue, received);
  queue.wait();

  const ferry::Report report = ferry::compare(received, sent);
  std::cout << device.id() << ": " << report;
  return report ? 0 : 1;
} catch (const ferry::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
