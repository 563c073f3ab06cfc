#pragma once

#include <cstddef>
#include <ferry/ferry.hpp>
#include <functional>
#include <string>
#include <vector>

namespace peers {

using Floats = std::vector<float>;

Floats random_floats(std::size_t count);
Floats transposed(const Floats& matrix, std::size_t rows, std::size_t cols);

struct Contender {
  std::string name;
  ferry::Work run;
  /// Called after the timing, on what the timed runs wrote.
  std::function<ferry::Report()> verify;
};

/// Times the contenders in turns, verifies each, and prints their speeds. Ferry is the first.
/// Throws if any result is wrong. `bytes` is what one run moves, or 0.
void hold_contest(const std::string& title, const ferry::Queue& clock, std::size_t runs_per_sample,
                  std::size_t bytes, const std::vector<Contender>& contenders,
                  std::size_t samples = 25);

/// A queue whose events read the host's clock.
ferry::Queue host_clock();

/// Throws unless it is a match.
void require(const ferry::Report& report, const std::string& whose);

/// Identical inputs and an output for each, enough of them that a run never finds its data cached.
class Rotation {
 public:
  Rotation(const ferry::Device& device, std::size_t count);

  std::size_t sets() const { return sets_; }
  std::vector<ferry::Buffer<float>> inputs(const Floats& values) const;

  /// A contender that writes poisoned outputs of its own, which must end up as `want`.
  Contender contender(std::string name, const Floats& want,
                      std::function<void(std::size_t set, ferry::Buffer<float>& out)> run) const;

 private:
  ferry::Device device_;
  std::size_t count_;
  std::size_t sets_;
};

/// Prints the device, runs `benchmarks`, and turns an exception into an exit status.
int run(const char* device_id, const std::function<void(const ferry::Device&)>& benchmarks);

}  // namespace peers
