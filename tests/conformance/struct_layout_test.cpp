// A struct of the right size whose members differ between the host and the kernel.
#include <array>

#include "support/devices.hpp"

namespace layouts {

struct Body {
  std::array<float, 3> position;
  float mass;
  int id;
  std::array<float, 3> padding;
};

struct Pair {
  int count;
  float weight;
};

enum class Colour : int { red };

struct Assorted {  // NOLINT(bugprone-tagged-union-member-count): the enum is no tag.
  std::array<ferry::Half, 4> halves;
  Colour colour;
  union {
    int whole;
    float real;
  };
  std::array<char, 4> bytes;
  unsigned flags : 3;
  short last = 1;
};

class System {
 public:
  explicit System(std::size_t count) : positions(count), velocities(count) {}
  std::vector<float> positions;
  std::vector<float> velocities;
};

class Handle {
 public:
  explicit Handle(float* target) : target_(target) {}
  float* target() const { return target_; }

 private:
  float* target_;
};

struct Scene {
  Pair* pairs;
  std::uintptr_t device_address;
};

struct Samples {
  double* first;
  std::vector<int> counts;
  char* bytes;
};

}  // namespace layouts

template <>
inline constexpr auto ferry::pointers<layouts::System> =
    describe(many(&layouts::System::positions));
template <>
inline constexpr auto ferry::pointers<layouts::Scene> = describe(one(&layouts::Scene::pairs));
template <>
inline constexpr auto ferry::pointers<layouts::Samples> = describe(
    one(&layouts::Samples::first), many(&layouts::Samples::counts), one(&layouts::Samples::bytes));

namespace {

ON_EVERY_DEVICE(StructLayout, test::WithKernels);

const ferry::Grid one_thread = ferry::Grid::of(1, 1);

TEST_P(StructLayout, IsComparedMemberByMember) {
  const ferry::Program program = device.compile(R"(
    #include <ferry/kernel.h>
    typedef struct { ferry_float4 position; float mass; int id; float padding[2]; } Body;
    struct Pair { float weight; int count; };
    FERRY_KERNEL void bodies(FERRY_GLOBAL const Body* all) {}
    FERRY_KERNEL void pair(struct Pair one) {})");
  EXPECT_REFUSED(program.kernel("bodies").launch(one_thread, device.allocate<layouts::Body>(1)),
                 "argument 1",
                 "Body has a float at byte 16, in the member mass, in the kernel, and a 32-bit "
                 "integer at byte 16 on the host");
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_REFUSED(program.kernel("pair").launch(one_thread, layouts::Pair{}), "the member weight");
}

TEST_P(StructLayout, LetsPassWhatACompilerCannotTell) {
  const ferry::Kernel kernel = compile(R"(
    struct Other {
      float real, imaginary; int colour; float either; int packed; char flags;
    #ifdef ABSENT
      int absent;
    #endif
      unsigned short last;
    };
    FERRY_KERNEL void k(FERRY_GLOBAL int* out, struct Other other) { *out = other.last; })");
  EXPECT_EQ(result_of(kernel, layouts::Assorted{}), 1);
}

TEST_P(StructLayout, NamesAMemberThatADescriptionLeavesOut) {
  const ferry::Program program = device.compile(R"(
    #include <ferry/kernel.h>
    typedef struct System { FERRY_ARRAY(float) positions; FERRY_ARRAY(float) velocities; } System;
    #ifdef __CUDACC__
    class Handle { float* target; };
    #else
    struct Handle { FERRY_GLOBAL float* target; };
    #endif
    FERRY_KERNEL void move_all(FERRY_GLOBAL System* all) {}
    FERRY_KERNEL void use(FERRY_GLOBAL struct Handle* handle) {})");
  layouts::System system(4);
  EXPECT_REFUSED(program.kernel("move_all").launch(one_thread, ferry::Mirror(device, system)),
                 "layouts::System::velocities holds a pointer in the kernel, and "
                 "ferry::pointers<layouts::System> leaves it out");
  layouts::Handle handle(nullptr);
  EXPECT_REFUSED(program.kernel("use").launch(one_thread, ferry::Mirror(device, handle)),
                 "Handle::target");
}

TEST_P(StructLayout, KeepsAPullFromReplacingAPointerThatWasLeftOut) {
  layouts::System system(4);
  ferry::Mirror mirror(device, system);
  mirror.pull();
  system.velocities = std::vector<float>(100, 2);
  EXPECT_REFUSED(mirror.pull(), "layouts::System has an address at byte 24", "opaque()");
  EXPECT_EQ(system.velocities.size(), 100U);
}

TEST_P(StructLayout, OfATemplateIsComparedToo) {
  if (info.language != ferry::Language::cuda) GTEST_SKIP() << "OpenCL C has no templates";
  const ferry::Kernel kernel = compile(
      "template <class Q> struct Two { Q a, b; }; __global__ void k(Two<int>* p) { *p = {}; }");
  EXPECT_REFUSED(kernel.launch(one_thread, device.allocate<layouts::Pair>(1)),
                 "Two<int> has a 32-bit integer at byte 4");
}

TEST_P(StructLayout, IsComparedBelowAMirrorsRoot) {
  layouts::Pair pair{};
  layouts::Scene scene{&pair, 0};
  ferry::Mirror mirror(device, scene);
  const auto launch_with = [&](const std::string& members) {
    compile("struct Pair {" + members + R"(};
      struct Scene { FERRY_POINTER(struct Pair) pairs; FERRY_GLOBAL float* on_device; };
      FERRY_KERNEL void k(FERRY_GLOBAL struct Scene* scene) {})")
        .launch(one_thread, mirror);
  };
  launch_with("unsigned count; float weight;");
  EXPECT_REFUSED(launch_with("int count, weight;"),
                 "Pair has a 32-bit integer at byte 4, in the member weight");
}

TEST_P(StructLayout, IncludesTheNumbersThatAMirrorPointsTo) {
  if (!info.has_pointers) GTEST_SKIP() << "an offset has no type";
  layouts::Samples samples{nullptr, {1, 2}, nullptr};
  ferry::Mirror mirror(device, samples);
  const auto launch_with = [&](const std::string& real, const std::string& count) {
    compile("typedef " + real + " real; typedef " + count + R"( count;
      struct Samples { FERRY_GLOBAL const real* first; FERRY_ARRAY(count) counts; FERRY_POINTER(float) bytes; };
      FERRY_KERNEL void k(FERRY_GLOBAL struct Samples* samples) {})")
        .launch(one_thread, mirror);
  };
  launch_with("void", "unsigned");
  EXPECT_REFUSED(
      launch_with("float", "int"),
      "layouts::Samples::first points to floats in the kernel, and to doubles on the host");
  EXPECT_REFUSED(launch_with("char", "float"),
                 "counts points to floats in the kernel, and to 32-bit integers on the host");
}

}  // namespace
