// ferry::permute behind a C interface, through which peers_permute.py runs it on PyTorch's tensors.
#include <cstdint>
#include <ferry/ferry.hpp>
#include <span>
#include <string>

#include "permute_suite.hpp"

#pragma GCC visibility push(default)
extern "C" {

/// A line for each case: "f32 8192 x 8192 to 1,0".
const char* peers_suite() {
  static std::string lines;
  lines.clear();
  for (const peers::PermuteCase& each : peers::permute_suite()) lines += each.title() + "\n";
  return lines.c_str();
}

/// Queues `runs` permutes of bytes on Ferry's own stream. Returns null, or what went wrong.
const char* peers_permute(std::uint8_t* out, const std::uint8_t* in, const std::int64_t* shape,
                          const std::int64_t* axes, std::size_t rank, std::size_t runs) try {
  static const auto* const device = new ferry::Device(ferry::Device::open("cuda:0"));
  const ferry::Shape extents = std::span(shape, rank);
  const auto to = ferry::cuda::borrow(*device, out, element_count(extents));
  const auto from = ferry::cuda::borrow(*device, in, element_count(extents));
  for (std::size_t run = 0; run < runs; ++run)
    ferry::permute(to, from, extents, std::span(axes, rank));
  return nullptr;
} catch (const ferry::Error& error) {
  static std::string message;
  return (message = error.what()).c_str();
}
}
#pragma GCC visibility pop
