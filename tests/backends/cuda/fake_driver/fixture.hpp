#pragma once

#include <deque>
#include <ferry/ferry.hpp>

#include "fakes/cuda/machine.hpp"
#include "support/expect.hpp"
#include "support/scratch.hpp"

namespace test {

/// A machine whose only driver is the fake CUDA one, which this program links. Whatever a test
/// does, Ferry must give back all that it took from the driver, and leave no context current.
class OnFakeCuda : public testing::Test {
 protected:
  OnFakeCuda() {
    set("FERRY_DEVICE", "");
    set("FERRY_OPENCL_LIBRARY", "/absent/libOpenCL.so");
  }
  ~OnFakeCuda() override {
    while (!variables_.empty()) variables_.pop_back();
  }

  void TearDown() override {
    EXPECT_EQ(fake_cuda_live_objects(), 0U);
    EXPECT_TRUE(fake_cuda::context_stack().empty());
  }

  /// Sets an environment variable for the rest of the test.
  void set(const char* name, const std::string& value) { variables_.emplace_back(name, value); }

 private:
  std::deque<Variable> variables_;
};

}  // namespace test
