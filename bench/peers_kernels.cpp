// The kernels of suite.cu on `cpu`, beside the same source on PoCL and beside plain loops.
// Usage: peers_kernels [-FLAG...] [KERNEL...]. The flags are for `cpu`, such as -march=x86-64-v3.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <random>

#include "harness.hpp"
#include "suite.hpp"
#include "team.hpp"

namespace peers {
namespace {

/// The contenders add in different orders.
constexpr ferry::Tolerance rounding{.relative = 1e-4};

struct Inputs {
  explicit Inputs(const SuiteCase& job) : a(static_cast<std::size_t>(job.inputs)), b(a.size()) {
    std::minstd_rand random(1);
    const auto fraction = [&] { return static_cast<float>(random() % (1 << 20)) / (1 << 20); };
    std::ranges::generate(a, fraction);
    std::ranges::generate(b, fraction);
  }

  Floats a;
  Floats b;
};

/// Something to time, and a way to read what it wrote.
struct Entrant {
  ferry::Work run;
  std::function<Floats()> result;
};

Entrant on_device(const ferry::Device& device, const ferry::Program& program, const SuiteCase& job,
                  const Inputs& inputs) {
  struct Resources {
    ferry::Kernel kernel;
    ferry::Buffer<float> out, a, b;
    ferry::Buffer<int> indices;
  };
  const auto own = std::make_shared<Resources>(Resources{
      program.kernel(job.kernel), device.upload(Floats(static_cast<std::size_t>(job.outputs), NAN)),
      device.upload(inputs.a), device.upload(inputs.b), device.upload(job.indices)});
  return {[own, &job, &device](std::size_t) {
            own->kernel.launch(job.grid, own->out, own->a, own->b, own->indices, job.n);
            device.default_queue().wait();
          },
          [own] { return own->out.download(); }};
}

Entrant as_loop(const ferry::Device& cpu, Team& team, const SuiteCase& job, const Inputs& inputs) {
  // From Ferry's allocator, so that the loop has the same huge pages.
  const auto own = std::make_shared<std::vector<ferry::Pinned<float>>>();
  for (const Floats& values :
       {Floats(static_cast<std::size_t>(job.outputs), NAN), inputs.a, inputs.b})
    std::ranges::copy(values, own->emplace_back(cpu.allocate_pinned<float>(values.size())).begin());
  const Arguments arguments{own->at(0).data(), own->at(1).data(), own->at(2).data(),
                            job.indices.data(), job.n};
  return {[arguments, &job, &team](std::size_t) {
            team.share(static_cast<std::size_t>(job.pieces),
                       [&](std::size_t begin, std::size_t end) {
                         job.loop(arguments, static_cast<int>(begin), static_cast<int>(end));
                       });
          },
          [own] { return Floats(own->front().begin(), own->front().end()); }};
}

ferry::Device open_pocl() {
  for (const ferry::DeviceInfo& info : ferry::list_devices().devices) {
    if (info.backend == "opencl" && info.driver.find("PoCL") != std::string::npos)
      return ferry::Device::open(info.id);
  }
  throw std::runtime_error("PoCL is not installed");
}

void run_suite(const ferry::Device& cpu, const std::vector<std::string>& flags,
               const std::vector<std::string>& names) {
  const ferry::Device pocl = open_pocl();
  std::printf("%s: %s, %s\n", pocl.info().id.c_str(), pocl.info().name.c_str(),
              pocl.info().driver.c_str());
  const ferry::Program ours = cpu.compile_file(SUITE_SOURCE, {.flags = flags});
  const ferry::Program theirs = pocl.compile_file(SUITE_SOURCE);
  Team team(cpu.info().compute_units);
  std::printf("%-22s %9s %9s %9s   Ferry's speed over PoCL's, the loop's\n", "ms", "Ferry", "PoCL",
              "loop");
  std::array<double, 2> logarithms{};
  double count = 0;
  for (const SuiteCase& job : suite()) {
    if (!names.empty() && std::ranges::count(names, job.kernel) == 0) continue;
    const Inputs inputs(job);
    const std::array entrants{on_device(cpu, ours, job, inputs),
                              on_device(pocl, theirs, job, inputs),
                              as_loop(cpu, team, job, inputs)};
    const std::vector<ferry::Timing> timings =
        ferry::measure(host_clock(), {entrants[0].run, entrants[1].run, entrants[2].run},
                       {.samples = 15, .runs_per_sample = 2});
    const Floats want = entrants[2].result();
    require(ferry::compare(entrants[0].result(), want, rounding),
            std::string("Ferry's ") + job.kernel);
    require(ferry::compare(entrants[1].result(), want, rounding),
            std::string("PoCL's ") + job.kernel);
    std::printf("%-22s", job.kernel);
    for (const ferry::Timing& timing : timings) std::printf(" %9.2f", timing.seconds * 1e3);
    for (std::size_t peer = 0; peer < logarithms.size(); ++peer) {
      const double ratio = timings[peer + 1].seconds / timings[0].seconds;
      logarithms[peer] += std::log(ratio);
      std::printf(" %9.2f", ratio);
    }
    std::printf("\n");
    std::fflush(stdout);
    ++count;
  }
  std::printf("%-52s %9.2f %9.2f\n", "geometric mean", std::exp(logarithms[0] / count),
              std::exp(logarithms[1] / count));
}

}  // namespace
}  // namespace peers

int main(int argc, char** argv) {
  std::vector<std::string> flags;
  std::vector<std::string> names;
  for (const char* const word : std::span(argv + 1, argv + argc))
    (word[0] == '-' ? flags : names).emplace_back(word);
  return peers::run("cpu", [&](const ferry::Device& cpu) { peers::run_suite(cpu, flags, names); });
}
