// Kernels that are built ahead, on a machine that can compile nothing.
#include <ferry/ferry.hpp>
#include <nlohmann/json.hpp>

#include "runtime/build_ahead.hpp"
#include "support/expect.hpp"
#include "support/scratch.hpp"

namespace ferry::detail {
namespace {

struct Settings {
  float factor;
  int count;
};

struct Swapped {
  int count;
  float factor;
};

std::vector<int> scaled_by_three(const Device& device, const Kernel& kernel) {
  auto values = device.upload(std::vector{1, 2});
  kernel.launch(Grid::covering(2), values, Settings{3, 2});
  return values.download();
}

TEST(Bundle, RunsAndIsCheckedWithNoCompilerAndNoSource) {
  std::string bytes;
  {
    const test::Scratch folder;
    folder.write("include/settings.h", "struct Settings { float factor; int count; };");
    const std::string path = folder.write("scale.cu", R"(
      #include "settings.h"
      template <class T, int Offset> __global__ void scale(T* x, Settings settings) {
        if (threadIdx.x < settings.count) x[threadIdx.x] = x[threadIdx.x] * settings.factor + Offset * EXTRA;
      })");
    bytes = encode(build_ahead({path,
                                {.include_dirs = {folder.path("include")},
                                 .defines = {"EXTRA=10"},
                                 .instances = {"scale<int, 1>"}},
                                std::vector<int>()})
                       .bundle);
  }
  const Device cpu = Device::open("cpu");
  const Device sim = Device::open("sim");
  EXPECT_THAT(scaled_by_three(sim, sim.load({bytes}).kernel("scale<int, 1>")),
              testing::ElementsAre(13, 16));

  EXPECT_REFUSED(sim.load({bytes}).kernel("scale<int, 2>"), "listed when it is built");
  const test::Variable no_compiler("FERRY_CXX", "/absent/g++");
  const Program program = cpu.load({bytes});
  const Kernel kernel = program.kernel("scale<int,1>");
  EXPECT_THAT(scaled_by_three(cpu, kernel), testing::ElementsAre(13, 16));
  EXPECT_REFUSED(kernel.launch(Grid::covering(2), cpu.allocate<float>(2), Settings{}),
                 "elements of int32");
  EXPECT_REFUSED(kernel.launch(Grid::covering(2), cpu.allocate<int>(2), Swapped{}),
                 "the member factor");
  EXPECT_REFUSED(program.kernel("scale<int, 2>"), "It has scale<int, 1>",
                 "listed when it is built");
  EXPECT_REFUSED(cpu.load({std::string_view(bytes).substr(0, 100)}), "not the bytes");
}

// An application outlives the library that it was built with.
TEST(Bundle, OfFormatOneIsCompiledAgainIfAnotherVersionBuiltIt) {
  nlohmann::json stored = nlohmann::json::parse(R"({
    "format": 1, "built_by": "ferry 0.0.1", "name": "scale.cu", "flags": [], "instances": ["scale<int>"],
    "header_paths": ["/gone/settings.h"], "binaries": {"cpu": ["of another layout"]}, "structs": 0,
    "texts": [
      "#include <ferry-header-0.h>\n#include \"ferry-header-1.h\"\ntemplate <class T> FERRY_KERNEL void scale(T* x, Settings s) { if (threadIdx.x < s.count) x[threadIdx.x] *= s.factor; }",
      "struct Settings { float factor; int count; };"]})");
  const Device cpu = Device::open("cpu");
  const auto load = [&] {
    std::string bytes;
    nlohmann::json::to_msgpack(stored, bytes);
    return cpu.load({bytes});
  };
  EXPECT_THAT(scaled_by_three(cpu, load().kernel("scale<int>")), testing::ElementsAre(3, 6));
  stored["format"] = 2;
  EXPECT_FAILS(load(), unsupported, "a later Ferry");
}

}  // namespace
}  // namespace ferry::detail
