// Reading and writing surfaces in a kernel. A surface's x coordinate counts bytes.
#pragma once

#include <ferry_sim/textures.h>

namespace ferry_sim {

/// Returns the element's address, or null if the element is outside the surface and the mode says
/// to ignore that.
template <class T>
__device__ T* surface_element(cudaSurfaceObject_t object, int x, int y, int z,
                              cudaSurfaceBoundaryMode mode) {
  const Texture& surface = texture_of(object);
  const auto clamp = [](int index, int last) {
    return index < 0 ? 0 : index > last ? last : index;
  };
  const int row_bytes = surface.size[0] * surface.channels * surface.channel_bytes;
  const int inside_x = clamp(x, row_bytes - static_cast<int>(sizeof(T)));
  const int inside_y = clamp(y, surface.size[1] - 1);
  const int inside_z = clamp(z, surface.size[2] - 1);
  if (mode != cudaBoundaryModeClamp && (x != inside_x || y != inside_y || z != inside_z)) {
    if (mode == cudaBoundaryModeTrap) ferry_fail_outside_surface();
    return nullptr;
  }
  return reinterpret_cast<T*>(surface.texels + inside_z * surface.slice_pitch +
                              inside_y * surface.pitch + inside_x);
}

}  // namespace ferry_sim

#define FERRY_SIM_SURFACE(name, y, z, ...)                                                         \
  template <class T>                                                                               \
  __device__ T name##read(cudaSurfaceObject_t object, __VA_ARGS__,                                 \
                          cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                   \
    const T* const element = ferry_sim::surface_element<T>(object, x, y, z, mode);                 \
    return element ? *element : T{};                                                               \
  }                                                                                                \
  template <class T, class... Arguments>                                                           \
  __device__ void name##read(T* result, cudaSurfaceObject_t object, Arguments... arguments) {      \
    *result = name##read<T>(object, arguments...);                                                 \
  }                                                                                                \
  template <class T>                                                                               \
  __device__ void name##write(T value, cudaSurfaceObject_t object, __VA_ARGS__,                    \
                              cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {               \
    if (T* const element = ferry_sim::surface_element<T>(object, x, y, z, mode)) *element = value; \
  }
FERRY_SIM_SURFACE(surf1D, 0, 0, int x)
FERRY_SIM_SURFACE(surf2D, y, 0, int x, int y)
FERRY_SIM_SURFACE(surf3D, y, z, int x, int y, int z)
FERRY_SIM_SURFACE(surf1DLayered, 0, layer, int x, int layer)
FERRY_SIM_SURFACE(surf2DLayered, y, layer, int x, int y, int layer)
FERRY_SIM_SURFACE(surfCubemap, y, face, int x, int y, int face)
FERRY_SIM_SURFACE(surfCubemapLayered, y, face, int x, int y, int face)
