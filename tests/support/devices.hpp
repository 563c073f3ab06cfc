#pragma once

#include <gtest/gtest.h>

#include <ferry/ferry.hpp>
#include <string>
#include <vector>

#include "support/data.hpp"
#include "support/expect.hpp"

namespace test {

std::vector<std::string> device_ids();
std::string test_name(const testing::TestParamInfo<std::string>& info);

/// Whatever it claims to be.
inline bool runs_on_a_cpu(const ferry::DeviceInfo& info) {
  return info.kind == ferry::DeviceInfo::Kind::cpu || info.name.ends_with("on a CPU");
}

/// Keeps the device open from then on, since a GPU is slow to open.
ferry::Device open_for_good(const std::string& id);

/// A test that runs once on each device that is present. Afterwards the device must still work.
class OnDevice : public testing::TestWithParam<std::string> {
 protected:
  void TearDown() override;
  /// Ends the test here, as skipped, on a device that has none.
  void need_kernels() const;

  const ferry::Device device = open_for_good(GetParam());
  const ferry::DeviceInfo& info = device.info();
  Random random{2026};
};

/// For a suite of which only some tests have kernels.
class WithSomeKernels : public OnDevice {
 protected:
  /// The kernel `k` of a source that has <ferry/kernel.h> included.
  ferry::Kernel compile(const std::string& source,
                        const ferry::CompileOptions& options = {}) const {
    need_kernels();
    return device.compile("#include <ferry/kernel.h>\n" + source, options).kernel("k");
  }

  /// Runs `kernel` on one thread, with an output of one T before `arguments`.
  template <class T = int>
  T result_of(const ferry::Kernel& kernel, auto&&... arguments) const {
    ferry::Buffer<T> out = device.upload(std::vector<T>(1));
    kernel.launch(ferry::Grid::of(1, 1), out, arguments...);
    return out.download().front();
  }
};

class WithKernels : public WithSomeKernels {
 protected:
  void SetUp() override { need_kernels(); }

  /// For random cases that are each a kernel to compile, which takes a CPU's compilers far longer.
  int rounds(int most) const {
    return info.backend == "cpu" || !runs_on_a_cpu(info) ? most : most / 8;
  }
};

/// For what only one language has.
template <ferry::Language Only>
class InLanguage : public WithKernels {
 protected:
  void SetUp() override {
    if (info.language != Only) GTEST_SKIP() << "this is another language's feature";
  }
};

}  // namespace test

// NOLINTBEGIN(bugprone-macro-parentheses): these are names.
#define ON_EVERY_DEVICE(Suite, Fixture) \
  class Suite : public Fixture {};      \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(test::device_ids()), test::test_name)
// NOLINTEND(bugprone-macro-parentheses)
