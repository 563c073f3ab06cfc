// A struct and all that it points to go up in one transfer, and come back into the same objects.
#include <ferry/ferry.hpp>
#include <iostream>

struct Material {
  float gain;
};

struct Mesh {
  float* vertices;
  int count;
  const Material* material;
};

template <>
inline constexpr auto ferry::pointers<Mesh> =
    ferry::describe(ferry::many(&Mesh::vertices, &Mesh::count), ferry::one(&Mesh::material));

// A kernel for CUDA alone needs none of these macros: it takes the structs as they are above.
constexpr auto source = R"(
  #include <ferry/kernel.h>
  struct Material { float gain; };
  struct Mesh {
    FERRY_POINTER(float) vertices;
    int count;
    FERRY_POINTER(const struct Material) material;
  };

  FERRY_KERNEL void scale(FERRY_GLOBAL struct Mesh* mesh) {
    const int i = ferry_global_index(0);
    if (i >= mesh->count) return;
    const float gain = ferry_follow(const struct Material, mesh, mesh->material)->gain;
    ferry_follow(float, mesh, mesh->vertices)[i] *= gain;
  }
)";

int main() try {
  std::vector<float> vertices{1, 2, 3};
  const Material material{10};
  Mesh mesh{vertices.data(), 3, &material};

  const auto device = ferry::Device::open("auto");
  ferry::Mirror mirror(device, mesh);
  device.compile(source).kernel("scale").launch(ferry::Grid::covering(mesh.count), mirror);
  mirror.pull();

  const ferry::Report report = ferry::compare(vertices, std::vector<float>{10, 20, 30});
  std::cout << device.id() << ": " << report;
  return report ? 0 : 1;
} catch (const ferry::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
