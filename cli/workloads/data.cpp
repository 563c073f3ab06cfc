#include "cli/workloads/data.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/embedded.hpp"
#include "core/thread_pool.hpp"

namespace ferry::embedded {
extern const EmbeddedFile workloads_cu;
}

namespace ferry::cli {
namespace {

/// Each piece has its own generator, so the values do not depend on the number of threads.
template <class T, class FromBits>
std::vector<T> generate(std::size_t count, Random& random, FromBits from_bits) {
  std::vector<T> values(count);
  parallel_pieces(count, 1 << 18, [&, seed = random()](std::size_t begin, std::size_t end) {
    Random bits(seed + begin);
    for (std::size_t i = begin; i < end; ++i) values[i] = from_bits(bits());
  });
  return values;
}

}  // namespace

std::vector<std::uint8_t> random_bytes(std::size_t count, Random& random) {
  return generate<std::uint8_t>(count, random,
                                [](std::uint64_t bits) { return static_cast<std::uint8_t>(bits); });
}

std::vector<float> random_floats(std::size_t count, Random& random) {
  return generate<float>(count, random, [](std::uint64_t bits) {
    const auto fraction = static_cast<std::uint32_t>(bits >> 41);
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(1.0F) | fraction);
  });
}

std::vector<float> expected_sum(std::span<const float> a, std::span<const float> b) {
  std::vector<float> sum(a.size());
  std::ranges::transform(a, b, sum.begin(), std::plus());
  return sum;
}

void permute_plainly(std::span<std::byte> out, std::span<const std::byte> in, const Shape& shape,
                     const Axes& axes) {
  const std::size_t size = in.size() / element_count(shape);
  const Shape extents = permuted(shape, axes);
  Shape strides;  // The input's strides in bytes, in the order of the output's axes.
  for (const std::int64_t axis : axes) {
    strides.push_back(
        std::accumulate(shape.begin() + axis + 1, shape.end(), size, std::multiplies()));
  }
  const std::size_t last = extents.size() - 1;
  parallel_pieces(out.size() / size, 1 << 18, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end;) {
      std::size_t from = 0;
      for (std::size_t axis = extents.size(), rest = i; axis-- > 0; rest /= extents[axis]) {
        from += rest % extents[axis] * strides[axis];
      }
      const std::size_t row_end = std::min(end, round_up(i + 1, extents[last]));
      for (; i < row_end; ++i, from += strides[last]) std::memcpy(&out[i * size], &in[from], size);
    }
  });
}

Kernel workload_kernel(const Device& device, std::string_view name) {
  const EmbeddedFile& file = embedded::workloads_cu;
  return device.compile(file.text, {.name = std::string(file.name)}).kernel(name);
}

}  // namespace ferry::cli
