// Ferry's permute and dot beside OpenBLAS, and beside memcpy on the same number of threads.
#include <cblas.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <memory>
#include <numeric>

#include "harness.hpp"
#include "permute_suite.hpp"
#include "team.hpp"

namespace peers {
namespace {

using Bytes = std::vector<std::uint8_t>;

Bytes random_bytes(std::size_t count) {
  const Floats values = random_floats(count / sizeof(float) + 1);  // OpenBLAS multiplies them by 1.
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(values.data());
  return {bytes, bytes + count};
}

Bytes permute_by_loop(const Bytes& in, const PermuteCase& problem, Team& team) {
  const auto& [type, size, shape, axes] = problem;
  const ferry::Shape extents = permuted(shape, axes);
  ferry::Shape strides;
  for (const std::int64_t axis : axes) {
    strides.push_back(
        std::accumulate(shape.begin() + axis + 1, shape.end(), size, std::multiplies()));
  }
  Bytes out(in.size());
  const std::size_t last = shape.size() - 1;
  team.share(element_count(shape) / extents[last], [&, size = size](std::size_t begin,
                                                                    std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      std::size_t from = 0;
      for (std::size_t axis = last, rest = row; axis-- > 0; rest /= extents[axis])
        from += rest % extents[axis] * strides[axis];
      for (std::size_t i = 0; i < extents[last]; ++i) {
        std::memcpy(&out[(row * extents[last] + i) * size], &in[from + i * strides[last]], size);
      }
    }
  });
  return out;
}

/// All arrays come from Ferry's allocator, so that a peer has the same huge pages.
struct Array {
  Array(const ferry::Device& device, const Bytes& values)
      : host(device.allocate_pinned<std::uint8_t>(values.size())), view(device.wrap(host)) {
    std::ranges::copy(values, host.begin());
  }
  float* floats() { return reinterpret_cast<float*>(host.data()); }

  ferry::Pinned<std::uint8_t> host;
  ferry::Wrapped<std::uint8_t> view;
};

void race_permute(const ferry::Device& device, Team& team, const PermuteCase& problem) {
  const Bytes values = random_bytes(element_count(problem.shape) * problem.element_bytes);
  const Bytes turned = permute_by_loop(values, problem, team);
  const std::size_t sets = Rotation(device, values.size() / sizeof(float)).sets();
  const auto arrays = [&](const Bytes& bytes) {
    auto made = std::make_shared<std::vector<Array>>();
    for (std::size_t set = 0; set < sets; ++set) made->emplace_back(device, bytes);
    return made;
  };
  const auto inputs = arrays(values);

  std::vector<Contender> contenders;
  const auto enter = [&](const char* name, const Bytes& want, auto run) {
    const auto outputs = arrays(Bytes(want.size(), 0xA5));
    const auto verify = [outputs, &want] {
      ferry::Report report;
      for (const Array& got : *outputs) {
        if (report) report = ferry::compare(got.host, want, ferry::Tolerance::exact());
      }
      return report;
    };
    contenders.push_back(
        {name, [=](std::size_t set) { run((*outputs)[set], (*inputs)[set]); }, verify});
  };

  // An element's bytes are one more axis, which gives the same plan as a type of its size.
  ferry::Shape shape = problem.shape;
  ferry::Axes axes = problem.axes;
  axes.push_back(shape.size());
  shape.push_back(problem.element_bytes);
  enter("Ferry", turned,
        [&](Array& out, Array& in) { ferry::permute(out.view, in.view, shape, axes); });
  enter("memcpy", values, [&](Array& out, Array& in) {
    team.share(values.size(), [&](std::size_t begin, std::size_t end) {
      std::memcpy(&out.host[begin], &in.host[begin], end - begin);
    });
  });
  enter("ferry::copy", values, [](Array& out, Array& in) { ferry::copy(out.view, in.view); });

  const auto rows = static_cast<int>(shape[0]);
  const auto cols = static_cast<int>(shape[1]);
  const auto omatcopy = [&](Array& out, Array& in, std::size_t begin, std::size_t end) {
    cblas_somatcopy(CblasRowMajor, CblasTrans, static_cast<int>(end - begin), cols, 1,
                    in.floats() + begin * shape[1], cols, out.floats() + begin, rows);
  };
  if (problem.type == "f32" && problem.shape.size() == 2) {
    enter("OpenBLAS", turned, [&](Array& out, Array& in) { omatcopy(out, in, 0, shape[0]); });
    // somatcopy uses one thread, so this gives it the same number as Ferry.
    enter("OpenBLAS, split", turned, [&](Array& out, Array& in) {
      team.share(shape[0], [&](std::size_t begin, std::size_t end) {
        if (begin < end) omatcopy(out, in, begin, end);
      });
    });
  }
  hold_contest(problem.title(), device.default_queue(), sets, 2 * values.size(), contenders);
}

void race_dot(const ferry::Device& device, std::size_t count) {
  const Floats values = random_floats(count + 1);
  auto x = device.allocate_pinned<double>(count);
  auto y = device.allocate_pinned<double>(count);
  std::copy(values.begin(), values.end() - 1, x.begin());
  std::copy(values.begin() + 1, values.end(), y.begin());
  const std::array want{
      static_cast<double>(std::inner_product(x.begin(), x.end(), y.begin(), 0.L))};
  const auto x_view = device.wrap(x);
  const auto y_view = device.wrap(y);

  const auto contender = [&](const char* name, auto dot) {
    const auto got = std::make_shared<std::array<double, 1>>();
    return Contender{
        name, [=](std::size_t) { *got = {dot()}; },
        [=] { return ferry::compare(*got, want, ferry::Tolerance{.relative = 1e-10}); }};
  };
  const auto blas = [&] { return cblas_ddot(static_cast<int>(count), x.data(), 1, y.data(), 1); };
  hold_contest("dot of " + std::to_string(count) + " doubles", device.default_queue(),
               (std::size_t{1} << 27) / count, 2 * count * sizeof(double),
               {contender("Ferry", [&] { return ferry::dot(x_view, y_view); }),
                contender("OpenBLAS", blas)});
}

}  // namespace
}  // namespace peers

int main() {
  return peers::run("cpu", [](const ferry::Device& device) {
    std::printf("%s\n", openblas_get_config());
    peers::Team team(device.info().compute_units);
    peers::race_permute(device, team, {"f32", 4, {2048, 2048}, {1, 0}});
    for (const peers::PermuteCase& each : peers::permute_suite())
      peers::race_permute(device, team, each);
    for (const int bits : {16, 24}) peers::race_dot(device, std::size_t{1} << bits);
  });
}
