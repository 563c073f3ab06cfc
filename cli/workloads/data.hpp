#pragma once

#include <cstdint>
#include <cstring>
#include <ferry/ferry.hpp>
#include <random>
#include <span>
#include <vector>

#include "core/poison.hpp"

// Inputs, expected results and poisoned outputs, for the tools that verify a device.
namespace ferry::cli {

using Random = std::mt19937_64;

std::vector<std::uint8_t> random_bytes(std::size_t count, Random& random);
/// Returns floats in [1, 2), so that no sum is the poison or a subnormal, which some devices flush
/// to zero.
std::vector<float> random_floats(std::size_t count, Random& random);

std::vector<float> expected_sum(std::span<const float> a, std::span<const float> b);
/// Permutes with a plain loop, as a reference. `axes` must be checked already.
void permute_plainly(std::span<std::byte> out, std::span<const std::byte> in, const Shape& shape,
                     const Axes& axes);

/// An element may be several values of T.
template <class T>
std::vector<T> expected_permute(const std::vector<T>& in, const Shape& shape, const Axes& axes) {
  std::vector<T> out(in.size());
  permute_plainly(std::as_writable_bytes(std::span(out)), std::as_bytes(std::span(in)), shape,
                  axes);
  return out;
}

template <class T>
Buffer<T> poisoned(const Device& device, std::size_t count) {
  Buffer<T> buffer = device.allocate<T>(count);
  buffer.view().template as<std::byte>().fill(poison);
  return buffer;
}

/// Compares exactly: these operations have one right answer.
template <class T>
Report verify(const Buffer<T>& got, const std::vector<T>& want,
              const std::optional<Shape>& shape = {}) {
  std::vector<T> host(got.size());
  std::memset(host.data(), std::to_integer<int>(poison), got.size_bytes());
  got.download(host);
  return compare(host, want, shape.value_or(Shape{want.size()}), Tolerance::exact());
}

/// A kernel of workloads.cu.
Kernel workload_kernel(const Device& device, std::string_view name);

/// Whether `error` says that the device cannot do a thing, rather than that it did it wrong.
inline bool is_reason_to_skip(const Error& error) {
  return error.kind() == Error::Kind::unsupported || error.kind() == Error::Kind::unavailable;
}

}  // namespace ferry::cli
