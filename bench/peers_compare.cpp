// ferry::compare beside memcmp, on arrays of 1 GiB that match, and then with each kind of fault.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "harness.hpp"

namespace peers {
namespace {

using ferry::Cause;

constexpr std::size_t side = 16384;
constexpr std::size_t count = side * side;

struct Case {
  const char* name;
  Cause cause;
  float (*value_at)(const Floats& want, std::size_t index);
};

float garbage(std::size_t index) {
  index *= 0x9E3779B97F4A7C15;
  return 1 + static_cast<float>((index ^ index >> 29) * 0xD1342543DE82EF95 >> 40) * 0x1p-24F;
}

// clang-format off
#define VALUE(expression) [](const Floats& want, std::size_t i) -> float { return expression; }
const std::vector<Case> cases{
    {"equal",             Cause::none,       VALUE(want[i])},
    {"within tolerance",  Cause::none,       VALUE(want[i] * (1 + 2e-7F))},
    {"1% cancelled",      Cause::none,       VALUE(want[i] + (garbage(i) - 1.5F) * 0.8F)},
    {"half unwritten",    Cause::unwritten,  VALUE(i < count / 2 ? want[i] : 0)},
    {"transposed",        Cause::transposed, VALUE(want[i % side * side + i / side])},
    {"shifted by one",    Cause::shifted,    VALUE(want[(i + 1) % count])},
    {"shifted far",       Cause::shifted,    VALUE(want[(i + count / 3) % count])},
    {"scaled",            Cause::scaled,     VALUE(want[i] * 2)},
    {"bytes swapped",     Cause::byte_order, VALUE(std::bit_cast<float>(__builtin_bswap32(std::bit_cast<unsigned>(want[i]))))},
    {"a third NaN",       Cause::not_finite, VALUE(i % 3 == 0 ? NAN : want[i])},
    {"rounded",           Cause::rounding,   VALUE(want[i] * (1 + (garbage(i) - 1.5F) * 1e-4F))},
    {"last column",       Cause::edge,       VALUE(i % side == side - 1 ? garbage(i) : want[i])},
    {"shuffled",          Cause::reordered,  VALUE(want[i ^ 0x555])},
    {"garbage",           Cause::unknown,    VALUE(want[i] * (garbage(i) - 0.5F))},
};
// clang-format on

/// Linux restarts the peak on request.
double peak_megabytes(bool restarts) {
  if (restarts) std::ofstream("/proc/self/clear_refs") << "5";
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024 / 1e6;
}

void benchmarks(const ferry::Device&) {
  const Floats want = random_floats(count);
  const Floats same(want.begin(), want.end());
  Floats got(count);
  std::printf("%-17s %9s %12s %12s %7s %9s\n", "", "seconds", "x memcmp", "x a match", "spread",
              "extra MB");
  for (const Case& each : cases) {
    for (std::size_t i = 0; i < count; ++i) got[i] = each.value_at(want, i);
    bool is_right = true;
    const std::vector<ferry::Work> work{
        [&](std::size_t) {
          is_right &= ferry::compare(got, want, {side, side}).cause == each.cause;
        },
        [&](std::size_t) {
          is_right &=
              std::memcmp(std::as_bytes(std::span(same)).data(),
                          std::as_bytes(std::span(want)).data(), count * sizeof(float)) == 0;
        },
        [&](std::size_t) {
          is_right &= static_cast<bool>(ferry::compare(same, want, {side, side}));
        }};
    const double before = peak_megabytes(true);
    const std::vector<ferry::Timing> times = ferry::measure(host_clock(), work, {.samples = 5});
    if (!is_right) throw std::runtime_error(std::string(each.name) + " got the wrong answer");
    std::printf("%-17s %9.3f %12.2f %12.2f %6.0f%% %9.0f\n", each.name, times[0].seconds,
                times[0].seconds / times[1].seconds, times[0].seconds / times[2].seconds,
                times[0].spread * 100, peak_megabytes(false) - before);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace peers

int main() { return peers::run("cpu", peers::benchmarks); }
