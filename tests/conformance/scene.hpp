#pragma once

#include <array>

#include "support/devices.hpp"
#include "support/shared_source.hpp"

namespace scenes {

// clang-format off
// NOLINTBEGIN(modernize-avoid-c-arrays)
SHARED_SOURCE(declarations,
  struct Material { int shade; };
  struct Mesh { FERRY_POINTER(float) vertices; int count; FERRY_POINTER(struct Material) material; };
  struct Camera { int zoom; FERRY_POINTER(const float) lens; };
  struct Scene { int time; FERRY_POINTER(struct Mesh) meshes; long count; struct Camera cameras[2]; };
);
// NOLINTEND(modernize-avoid-c-arrays)
// clang-format on

constexpr auto kernels = R"(
  #define MESH(i) ferry_follow(struct Mesh, scene, scene->meshes)[i]
  #define VERTICES(i) ferry_follow(float, scene, MESH(i).vertices)

  FERRY_KERNEL void step(FERRY_GLOBAL struct Scene* scene) {
    FERRY_GLOBAL const float* lens = ferry_follow(const float, scene, scene->cameras[1].lens);
    for (int m = 0; m < scene->count; ++m) {
      FERRY_GLOBAL struct Material* material = ferry_follow(struct Material, scene, MESH(m).material);
      if (material) ++material->shade;
      for (int i = 0; i < MESH(m).count; ++i) VERTICES(m)[i] += lens[2] + scene->time;
    }
    ++scene->time;
    ((FERRY_GLOBAL float*)lens)[0] = -1;
  }
  FERRY_KERNEL void point(FERRY_GLOBAL struct Scene* scene, int mesh, int at, int shift, int count) {
    VERTICES(0)[0] = -5;
    MESH(mesh).vertices = ferry_link(scene, at < 0 ? (FERRY_GLOBAL float*)0 : VERTICES(at) + shift);
    MESH(mesh).count = count;
  }
  FERRY_KERNEL void confuse(FERRY_GLOBAL struct Scene* scene) {
    scene->count = 1;
    scene->meshes = ferry_link(scene, (FERRY_GLOBAL struct Mesh*)&MESH(0).count);
  }
  FERRY_KERNEL void negate(FERRY_GLOBAL float* values) { values[ferry_global_index(0)] *= -1; }
)";

}  // namespace scenes

template <>
inline constexpr auto ferry::pointers<scenes::Mesh> =
    describe(many(&scenes::Mesh::vertices, &scenes::Mesh::count), one(&scenes::Mesh::material));
template <>
inline constexpr auto ferry::pointers<scenes::Camera> = describe(many(&scenes::Camera::lens, 3));
template <>
inline constexpr auto ferry::pointers<scenes::Scene> =
    describe(many(&scenes::Scene::meshes, &scenes::Scene::count), inside(&scenes::Scene::cameras));

namespace scenes {

using Floats = std::vector<float>;

/// Four meshes: one is empty, and two share a material.
class WithScene : public test::WithSomeKernels {
 protected:
  void run(const char* name, auto&&... arguments) const {
    need_kernels();
    device.compile(std::string(declarations) + kernels)
        .kernel(name)
        .launch(ferry::Grid::of(1, 1), arguments...);
  }

  std::array<Floats, 4> vertices{Floats{1, 2, 3}, Floats{4}, Floats{}, Floats{5, 6}};
  const std::array<Floats, 4> at_first = vertices;
  Floats lens{7, 8, 100};
  Material material{20};
  std::vector<Mesh> meshes{{vertices[0].data(), 3, &material},
                           {vertices[1].data(), 1, nullptr},
                           {nullptr, 0, nullptr},
                           {vertices[3].data(), 2, &material}};
  Scene scene{10, meshes.data(), 4, {{1, lens.data()}, {2, lens.data()}}};
};

}  // namespace scenes
