#include <sys/mman.h>

#include "conformance/scene.hpp"

namespace scenes {
namespace {

using testing::ElementsAre;

ON_EVERY_DEVICE(Mirror, WithScene);

static_assert(!std::is_copy_constructible_v<ferry::Mirror<Scene>> &&
              std::is_nothrow_move_constructible_v<ferry::Mirror<Scene>>);
static_assert(!std::is_constructible_v<ferry::Mirror<Scene>, ferry::Device, Scene> &&
              !std::is_constructible_v<ferry::Mirror<Mesh>, ferry::Device, std::vector<Mesh>> &&
              !std::is_constructible_v<ferry::Mirror<Mesh>, ferry::Queue, std::vector<Mesh>> &&
              std::is_constructible_v<ferry::Mirror<Mesh>, ferry::Device, std::span<Mesh>>);

TEST_P(Mirror, BringsValuesBackAndKeepsTheHostsPointers) {
  ferry::Mirror mirror(device, scene);
  run("step", mirror);
  EXPECT_EQ(vertices, at_first);
  mirror.pull();
  EXPECT_THAT(vertices,
              ElementsAre(Floats{111, 112, 113}, Floats{114}, Floats{}, Floats{115, 116}));
  EXPECT_EQ(scene.time, 11);
  EXPECT_EQ(material.shade, 22);
  EXPECT_EQ(scene.meshes, meshes.data());
  EXPECT_EQ(meshes[3].vertices, vertices[3].data());
  EXPECT_EQ(meshes[3].material, &material);
  EXPECT_EQ(meshes[1].material, nullptr);
  EXPECT_EQ(scene.cameras[1].lens, lens.data());
}

TEST_P(Mirror, LeavesWhatIsConst) {
  ferry::Mirror mirror(device, std::as_const(scene));
  run("step", mirror);
  mirror.pull();
  EXPECT_EQ(mirror.view(scene.cameras[0].lens).download()[0], -1);
  EXPECT_EQ(lens[0], 7);
  EXPECT_EQ(scene.time, 10);
  EXPECT_EQ(vertices[1][0], 114);
}

TEST_P(Mirror, WritesBackWhatAnyPointerMayWrite) {
  meshes[2] = {lens.data(), 1, nullptr};
  ferry::Mirror mirror(device, scene);
  mirror.view(meshes[2].vertices).fill(9);
  mirror.pull();
  EXPECT_THAT(lens, ElementsAre(9, 8, 100));
}

TEST_P(Mirror, FollowsTheHostWhenItSwapsAnInputAndAnOutput) {
  ferry::Mirror mirror(device, scene);
  mirror.pull();
  meshes[0].vertices = lens.data();
  scene.cameras[0].lens = scene.cameras[1].lens = vertices[0].data();
  mirror.push();
  run("step", mirror);
  mirror.pull();
  EXPECT_THAT(lens, ElementsAre(20, 21, 113));
  EXPECT_EQ(vertices[0], at_first[0]);
}

TEST_P(Mirror, PushesNewValuesOnAnyQueue) {
  const ferry::Queue queue = device.create_queue();
  ferry::Mirror mirror(queue, scene);
  vertices[1][0] = 1000;
  lens[2] = 0;
  mirror.push(queue);
  run("step", mirror);
  queue.wait_for(device.default_queue().record());
  mirror.pull(queue);
  EXPECT_EQ(vertices[1][0], 1010);
}

TEST_P(Mirror, PullsOneMember) {
  ferry::Mirror mirror(device, scene);
  run("step", mirror);
  mirror.pull(scene.meshes[3].vertices);
  EXPECT_THAT(vertices, ElementsAre(at_first[0], at_first[1], Floats{}, Floats{115, 116}));
  EXPECT_EQ(scene.time, 10);
  mirror.pull(&Scene::time);
  EXPECT_EQ(scene.time, 11);
  EXPECT_EQ(material.shade, 20);
  mirror.pull(scene.meshes[0]);
  EXPECT_EQ(material.shade, 22);
  EXPECT_THAT(vertices,
              ElementsAre(Floats{111, 112, 113}, at_first[1], Floats{}, Floats{115, 116}));
}

TEST_P(Mirror, PushesOneMemberAndKeepsWhatKernelsWrote) {
  ferry::Mirror mirror(device, scene);
  run("step", mirror);
  vertices[0] = {0, 0, 0};
  material.shade = 50;
  mirror.push(scene.meshes[0]);
  mirror.pull();
  EXPECT_THAT(vertices, ElementsAre(Floats{0, 0, 0}, Floats{114}, Floats{}, Floats{115, 116}));
  EXPECT_EQ(material.shade, 50);
  EXPECT_EQ(scene.time, 11);
}

TEST_P(Mirror, MovesOneMemberOfEachRoot) {
  ferry::Mirror mirror(device, meshes);
  EXPECT_EQ(mirror.size(), 4U);
  EXPECT_EQ(mirror.view().download()[3].count, 2);
  mirror.view(material.shade).fill(1);
  for (const Mesh& mesh : meshes) mirror.view(mesh.vertices).fill(9);
  mirror.pull(&Mesh::vertices);
  EXPECT_THAT(vertices, ElementsAre(Floats{9, 9, 9}, Floats{9}, Floats{}, Floats{9, 9}));
  EXPECT_EQ(material.shade, 20);
  EXPECT_REFUSED(mirror.view(&Mesh::vertices), "many times");
}

TEST_P(Mirror, GivesAMemberAsABuffer) {
  ferry::View<float> outliving;
  {
    ferry::Mirror mirror(device, meshes[3]);
    outliving = mirror.view(&Mesh::vertices);
    run("negate", outliving);
    ferry::add(outliving, outliving, device.upload(Floats{1, 1}));
    ferry::copy(outliving.view(1, 1), device.upload(Floats{70}));
    mirror.pull();
  }
  EXPECT_THAT(vertices[3], ElementsAre(-4, 70));
  EXPECT_EQ(outliving.download(), vertices[3]);
}

TEST_P(Mirror, TranslatesWhatAKernelRelinked) {
  ferry::Mirror mirror(device, scene);
  run("point", mirror, 2, 0, 1, 2);
  run("point", mirror, 1, 3, 2, 0);
  run("point", mirror, 3, -1, 0, 0);
  mirror.pull();
  EXPECT_EQ(meshes[2].vertices, &vertices[0][1]);
  EXPECT_EQ(meshes[1].vertices, vertices[3].data() + 2);
  EXPECT_EQ(meshes[3].vertices, nullptr);
  mirror.push();
  run("step", mirror);
  mirror.pull();
  EXPECT_THAT(vertices[0], ElementsAre(105, 222, 223));
}

TEST_P(Mirror, GoesToACudaKernelByValue) {
  if (info.language != ferry::Language::cuda) GTEST_SKIP() << "OpenCL has no pointers in a value";
  const ferry::Kernel kernel =
      compile(std::string(declarations) +
              "__global__ void k(Mesh mesh) { mesh.vertices[mesh.count - 1] = 0; }");
  ferry::Mirror mirror(device, meshes[0]);
  kernel.launch(ferry::Grid::of(1, 1), mirror);
  mirror.pull();
  EXPECT_THAT(vertices[0], ElementsAre(1, 2, 0));
  EXPECT_REFUSED(kernel.launch(ferry::Grid::of(1, 1), ferry::Mirror(device, meshes)), "a range");
}

ON_EVERY_DEVICE(MirrorErrors, WithScene);

TEST_P(MirrorErrors, NameThePathOfABadCountOrPointer) {
  const auto mirror = [&] { ferry::Mirror(device, scene).pull(); };
  meshes[3].count = -2;
  EXPECT_REFUSED(mirror(), "scene.meshes[3].vertices has a negative count: -2");
  meshes[3].count = INT32_MAX;
  EXPECT_REFUSED(mirror(), "scene.meshes[3].vertices", "past the process's memory");
  meshes[2].count = 5;
  EXPECT_REFUSED(mirror(), "scene.meshes[2].vertices is null, with a count of 5");
  meshes[1].vertices = reinterpret_cast<float*>(reinterpret_cast<char*>(lens.data()) + 1);
  EXPECT_REFUSED(mirror(), "scene.meshes[1].vertices", "not aligned for float");
  scene.cameras[1].lens = nullptr;
  EXPECT_REFUSED(mirror(), "scene.cameras[1].lens is null");
  scene.count = INT64_MAX;
  EXPECT_REFUSED(mirror(), "scene.meshes has a count of", "overflows");
}

TEST_P(MirrorErrors, RefuseAGraphWhoseShapeChanged) {
  ferry::Mirror mirror(device, scene);
  const auto expect_refused = [&](const char* phrase) {
    EXPECT_REFUSED(mirror.push(), phrase, "shape has changed");
    EXPECT_REFUSED(mirror.pull(), phrase, "shape has changed");
  };
  meshes[3].count = 3;
  expect_refused("scene.meshes[3].vertices has 3 elements, where 2 were mirrored");
  meshes[3].count = 1;
  expect_refused("scene.meshes[3].vertices had 2 elements and has 1");
  Floats other(2);
  meshes[3] = {other.data(), 2, &material};
  expect_refused("scene.meshes[3].vertices points to memory that was not mirrored");
  meshes[3].vertices = vertices[3].data();
  mirror.push();

  const std::vector<Mesh> moved = std::exchange(meshes, {});
  scene.meshes = nullptr;
  scene.count = 0;
  expect_refused("scene.meshes had 4 elements and has 0");
}

TEST_P(MirrorErrors, RefuseARangeThatWasResized) {
  ferry::Mirror mirror(device, meshes);
  meshes.resize(100);
  EXPECT_REFUSED(mirror.pull(), "mesh had 4 elements and has 100");
  meshes.resize(4);
  EXPECT_REFUSED(mirror.push(), "mesh has moved");
}

TEST_P(MirrorErrors, LeaveTheHostAsItWasWhenAPullFails) {
  ferry::Mirror mirror(device, scene);
  const auto expect_refused = [&](std::initializer_list<std::string_view> phrases) {
    EXPECT_TRUE(test::fails([&] { mirror.pull(); }, test::Kind::bad_argument, phrases));
    EXPECT_EQ(vertices, at_first);
    EXPECT_TRUE(scene.time == 10 && scene.meshes == meshes.data() && material.shade == 20);
    EXPECT_TRUE(meshes[3].vertices == vertices[3].data() && meshes[3].count == 2);
    mirror.push();
    run("step", mirror);
  };
  run("point", mirror, 3, 0, 1 << 20, 1);
  expect_refused({"scene.meshes[3].vertices came back as 0x", "outside the graph"});
  run("point", mirror, 3, 0, 2, 2);
  expect_refused({"scene.meshes[3].vertices has 2 elements, where 1"});
  run("point", mirror, 3, 3, 0, -1);
  expect_refused({"scene.meshes[3].vertices has a negative count"});
  run("point", mirror, 3, -1, 0, 2);
  expect_refused({"scene.meshes[3].vertices is null"});
  run("confuse", mirror);
  expect_refused({"scene.meshes points into the graph, but not to a scenes::Mesh"});
}

TEST_P(MirrorErrors, RefuseAPartThatWasRelinkedOutOfItself) {
  ferry::Mirror mirror(device, scene);
  run("point", mirror, 3, 0, 0, 2);
  EXPECT_REFUSED(mirror.pull(meshes[3]), "scene.meshes[3].vertices came back relinked", "whole");
  EXPECT_EQ(meshes[3].vertices, vertices[3].data());
}

TEST_P(MirrorErrors, RefuseAPartThatGrewBackOutOfItself) {
  ferry::Mirror mirror(device, scene);
  run("point", mirror, 3, 3, 0, 1);
  mirror.pull();
  run("point", mirror, 3, 3, 0, 2);
  EXPECT_REFUSED(mirror.pull(meshes[3]), "scene.meshes[3].vertices came back relinked or longer");
  mirror.pull();
  EXPECT_EQ(meshes[3].count, 2);
}

TEST_P(MirrorErrors, RefuseRootsThatAreNotThere) {
  EXPECT_REFUSED(ferry::Mirror(device, std::span(meshes[2].material, 3)), "material is null");
  EXPECT_REFUSED(ferry::Mirror(device, std::span(meshes.data(), 1UL << 40)),
                 "past the process's memory");
}

TEST_P(MirrorErrors, RefuseAnArrayThatEndsInReservedMemory) {
  constexpr std::size_t half = 1 << 20;
  void* const block = mmap(nullptr, 2 * half, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_EQ(mprotect(block, half, PROT_READ | PROT_WRITE), 0);
  meshes[3].vertices = static_cast<float*>(block);
  meshes[3].count = half / sizeof(float);
  ferry::Mirror(device, scene).pull();
  ++meshes[3].count;
  EXPECT_REFUSED(ferry::Mirror(device, scene), "meshes[3].vertices", "past the process's memory");
  munmap(block, 2 * half);
}

TEST_P(MirrorErrors, RefuseAStructOfAnotherSize) {
  ferry::Mirror mirror(device, scene);
  const auto launch_with = [&](std::string_view old, std::string_view changed) {
    std::string source = declarations;
    source.replace(source.find(old), old.size(), changed);
    compile(source + "FERRY_KERNEL void k(FERRY_GLOBAL struct Scene* scene) {}")
        .launch(ferry::Grid::of(1, 1), mirror);
  };
  EXPECT_REFUSED(launch_with("cameras[2]", "cameras[1]"),
                 "Scene has 56 bytes on the host and 40 in the kernel");
  EXPECT_REFUSED(launch_with("int shade", "long shade"),
                 "Material has 4 bytes on the host and 8 in the kernel");
  for (const char* spelling : {"typedef struct Material { long shade; } Material, *Materials;",
                               "struct Material /* long */ { long shade; };",
                               "struct wide { long shade; }; typedef struct wide Material;"}) {
    const std::string mesh =
        "struct Mesh { FERRY_POINTER(float) a; int b; FERRY_POINTER(int) c; };";
    EXPECT_REFUSED(
        compile(spelling + mesh + "FERRY_KERNEL void k(FERRY_GLOBAL struct Mesh* mesh) {}")
            .launch(ferry::Grid::of(1, 1), ferry::Mirror(device, meshes)),
        "Material has 4 bytes")
        << spelling;
  }
  EXPECT_REFUSED(run("negate", mirror), "takes elements of float32");
}

TEST_P(MirrorErrors, RefuseASourceThatWouldTakeOffsetsForPointers) {
  if (info.has_pointers) GTEST_SKIP() << "this device has real pointers";
  const ferry::Kernel kernel = compile(R"(
    struct Camera { int zoom; __global const float* lens; };
    __kernel void k(__global struct Camera* camera) { camera->zoom = *camera->lens; })");
  EXPECT_REFUSED(kernel.launch(ferry::Grid::of(1, 1), ferry::Mirror(device, scene.cameras[0])),
                 "offsets", "FERRY_POINTER");
}

TEST_P(MirrorErrors, RefuseWhatIsNotTheirs) {
  ferry::Mirror mirror(device, scene);
  Mesh copy = meshes[0];
  EXPECT_REFUSED(mirror.pull(copy.vertices), "not of an object in the Mirror's graph");
  const ferry::Mirror taken = std::move(mirror);
  EXPECT_REFUSED(mirror.pull(), "moved from");  // NOLINT(bugprone-use-after-move)
  EXPECT_REFUSED(run("step", mirror), "moved from");
  EXPECT_EQ(taken.device(), device);
}

}  // namespace
}  // namespace scenes
