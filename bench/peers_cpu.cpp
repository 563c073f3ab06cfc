// Ferry's transpose beside OpenBLAS and beside memcpy on the same number of threads.
#include <cblas.h>

#include <cstdio>
#include <cstring>

#include "contest.hpp"
#include "team.hpp"

namespace peers {
namespace {

/// Host arrays from Ferry's allocator, so that a peer has the same huge pages.
using Arrays = std::vector<ferry::Pinned<float>>;

Arrays host_arrays(const ferry::Device& device, std::size_t sets, const Floats& values) {
  Arrays arrays(sets);
  for (auto& array : arrays) {
    array = device.allocate_pinned<float>(values.size());
    std::ranges::copy(values, array.begin());
  }
  return arrays;
}

void race_transpose(const ferry::Device& device, Team& team, std::size_t rows, std::size_t cols) {
  const Floats matrix = random_floats(rows * cols);
  const Floats turned = transposed(matrix, rows, cols);
  const Rotation rotation(device, matrix.size());
  const auto in = rotation.inputs(matrix);
  const Arrays host_in = host_arrays(device, rotation.sets(), matrix);

  const auto on_host = [&](const char* name, const Floats& want, auto run) -> Contender {
    const auto out =
        std::make_shared<Arrays>(host_arrays(device, rotation.sets(), Floats(want.size(), -1)));
    const auto verify = [out, &want] {
      ferry::Report report;
      for (const auto& got : *out) {
        if (report) report = ferry::compare(got, want, ferry::Tolerance::exact());
      }
      return report;
    };
    return {name, [&, out, run](std::size_t set) { run((*out)[set].data(), host_in[set].data()); },
            verify};
  };
  const auto omatcopy = [&](float* out, const float* from, std::size_t begin, std::size_t end) {
    cblas_somatcopy(CblasRowMajor, CblasTrans, static_cast<int>(end - begin),
                    static_cast<int>(cols), 1, from + begin * cols, static_cast<int>(cols),
                    out + begin, static_cast<int>(rows));
  };

  hold_contest("transpose f32 " + std::to_string(rows) + " x " + std::to_string(cols),
               device.default_queue(), rotation.sets(), 2 * sizeof(float) * matrix.size(),
               {rotation.contender("Ferry", turned,
                                   [&](std::size_t set, auto& out) {
                                     ferry::transpose(out, in[set], rows, cols);
                                   }),
                on_host("memcpy", matrix,
                        [&](float* out, const float* from) {
                          team.share(matrix.size(), [&](std::size_t begin, std::size_t end) {
                            std::memcpy(out + begin, from + begin, (end - begin) * sizeof(float));
                          });
                        }),
                rotation.contender("ferry::copy", matrix,
                                   [&](std::size_t set, auto& out) { ferry::copy(out, in[set]); }),
                on_host("OpenBLAS", turned,
                        [&](float* out, const float* from) { omatcopy(out, from, 0, rows); }),
                // somatcopy uses one thread, so this gives it the same number as Ferry.
                on_host("OpenBLAS, split", turned, [&](float* out, const float* from) {
                  team.share(rows, [&](std::size_t begin, std::size_t end) {
                    omatcopy(out, from, begin, end);
                  });
                })});
}

}  // namespace
}  // namespace peers

int main() {
  return peers::run("cpu", [](const ferry::Device& device) {
    std::printf("%s\n", openblas_get_config());
    peers::Team team(device.info().compute_units);
    peers::race_transpose(device, team, 2048, 2048);
    peers::race_transpose(device, team, 8192, 8192);
    peers::race_transpose(device, team, 8191, 8193);
  });
}
