// Texture and surface objects. Each is the address of a ferry_sim::Texture, which kernels read.
#include <ferry_sim/formats.h>
#include <ferry_sim/texels.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "core/arithmetic.hpp"
#include "sdk/cuda/runtime/allocations.hpp"
#include "sdk/cuda/runtime/arrays.hpp"
#include "sdk/cuda/runtime/checked_process.hpp"
#include "sdk/cuda/runtime/routines.hpp"
#include "sdk/cuda/runtime/unsupported.hpp"

namespace ferry::cudart {
namespace {

using ferry_sim::Texture;

struct TextureObjects {
  std::mutex mutex;
  std::map<unsigned long long, std::pair<cudaResourceDesc, cudaTextureDesc>> by_handle;
};

TextureObjects& texture_objects() {
  static auto* const kept = new TextureObjects;
  return *kept;
}

/// Like require(), but also reports a finding. Programs often ignore cudaCreateTextureObject's
/// status, and then read zeros from the texture.
void require_for_texture(bool condition, cudaError_t code, const char* cause) {
  if (!condition) report_bad_call("cudaCreateTextureObject", cudaGetErrorName(code), cause);
  require(condition, code);
}

Texture layout_of(void* texels, const cudaChannelFormatDesc& format, cudaExtent size,
                  size_t pitch) {
  Texture texture{};
  texture.channels = count_channels(format);
  texture.channel_bytes = format.x / 8;
  texture.kind = format.f;
  require_for_texture(allocations().is_reachable(texels), cudaErrorInvalidValue,
                      "Its memory has to be the device's.");
  require_for_texture(reinterpret_cast<std::uintptr_t>(texels) % 512 == 0, cudaErrorInvalidValue,
                      "Its memory has to start at a multiple of 512 bytes, as an allocation does.");
  texture.texels = static_cast<char*>(texels);
  texture.pitch = pitch;
  texture.slice_pitch = pitch * size.height;
  for (int axis = 0; const size_t length : {size.width, size.height, size.depth}) {
    require(length != 0 && length <= 256 * mib);
    texture.size[axis++] = static_cast<int>(length);
  }
  return texture;
}

Texture layout_of(const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeArray) {
    const cudaArray array = array_at(resource.res.array.array);
    return layout_of(array.texels, array.format, array.size(), array.box({}, {}).pitch);
  }
  if (resource.resType == cudaResourceTypeLinear) {
    const auto& [start, format, bytes] = resource.res.linear;
    return layout_of(start, format, {bytes / cudaArray{format, {}, 0}.texel_bytes(), 1, 1}, bytes);
  }
  require(resource.resType == cudaResourceTypePitch2D);
  const auto& [start, format, width, height, pitch] = resource.res.pitch2D;
  require_for_texture(
      pitch % 32 == 0, cudaErrorInvalidValue,
      "The pitch has to be a multiple of 32 bytes. cudaMallocPitch gives such a one.");
  return layout_of(start, format, {width, height, 1}, pitch);
}

/// The colour is rounded to the texels' own format.
unsigned border_of(const Texture& texture, float colour) {
  using Half = ferry_sim::FloatFormat<5, 10>;
  const bool is_signed = texture.kind == cudaChannelFormatKindSigned;
  if (texture.full_scale != 0) {
    const float level = std::fmin(std::fmax(colour, is_signed ? -1.0F : 0.0F), 1.0F);
    return static_cast<unsigned>(std::lrint(level * static_cast<float>(texture.full_scale)));
  }
  if (texture.kind == cudaChannelFormatKindFloat && texture.channel_bytes == 2)
    colour =
        static_cast<float>(Half::decode(Half::encode(colour, ferry_sim::Rounding::toward_zero)));
  return std::bit_cast<unsigned>(colour);
}

void set_sampling(Texture& texture, const cudaTextureDesc& sampling,
                  const cudaResourceDesc& resource) {
  if (sampling.sRGB != 0 || sampling.seamlessCubemap != 0)
    refuse_call("sRGB textures and seamless cubemaps", "cudaTextureDesc");
  const bool is_float = texture.kind == cudaChannelFormatKindFloat;
  if (sampling.readMode == cudaReadModeNormalizedFloat) {
    require_for_texture(texture.channel_bytes < 4, cudaErrorInvalidNormSetting,
                        "cudaReadModeNormalizedFloat is for integers of 8 or 16 bits.");
    if (!is_float)
      texture.full_scale =
          (1 << (8 * texture.channel_bytes - int{texture.kind == cudaChannelFormatKindSigned})) - 1;
  }
  texture.is_filtered = int{sampling.filterMode == cudaFilterModeLinear};
  require_for_texture(
      texture.is_filtered == 0 || is_float || texture.full_scale != 0,
      cudaErrorInvalidFilterSetting,
      "Only floats can be filtered. Read integers with cudaReadModeNormalizedFloat.");
  const cudaArray array =
      resource.resType == cudaResourceTypeArray ? array_at(resource.res.array.array) : cudaArray{};
  const bool is_cube = (array.flags & cudaArrayCubemap) != 0;
  if (sampling.normalizedCoords != 0 || is_cube) {
    const auto longest = static_cast<unsigned>(std::min(std::ranges::max(texture.size), 1 << 17));
    texture.steps = static_cast<int>(std::max(1U << 21, std::bit_ceil(longest) << 8));
  }
  for (int axis = 0; const cudaTextureAddressMode mode : sampling.addressMode) {
    require(mode >= cudaAddressModeWrap && mode <= cudaAddressModeBorder);
    // Only normalised coordinates can wrap round.
    texture.modes[axis++] =
        texture.steps != 0 || mode == cudaAddressModeBorder ? mode : cudaAddressModeClamp;
  }
  // A plain 1-D texture is a row with a border above it, but a layer has none.
  if ((array.flags & cudaArrayLayered) != 0 && array.extent.height == 0)
    texture.modes[1] = cudaAddressModeClamp;
  // Only tex1Dfetch reads linear memory. Any other fetch finds no row, and gives zeros.
  if (resource.resType == cudaResourceTypeLinear) {
    texture.size[1] = 0;
    texture.modes[1] = cudaAddressModeBorder;
    return;
  }
  std::ranges::transform(sampling.borderColor, texture.border,
                         [&](float colour) { return border_of(texture, colour); });
}

unsigned long long publish(const Texture& texture, const char* name,
                           const cudaResourceDesc& resource, const cudaTextureDesc& sampling) {
  void* const copy = allocations().allocate(sizeof texture, AllocationInfo::Kind::device);
  const sdk::Heap::Access access(allocations().device_heap(), copy);
  std::memcpy(copy, &texture, sizeof texture);
  if (checker()) checker()->describe(copy, name, sizeof texture, true);
  const auto handle = reinterpret_cast<unsigned long long>(copy);
  const std::lock_guard lock(texture_objects().mutex);
  texture_objects().by_handle[handle] = {resource, sampling};
  return handle;
}

std::pair<cudaResourceDesc, cudaTextureDesc> description_of(unsigned long long handle) {
  const std::lock_guard lock(texture_objects().mutex);
  require(texture_objects().by_handle.contains(handle));
  return texture_objects().by_handle[handle];
}

cudaError_t destroy_object(unsigned long long handle) {
  const cudaError_t error = call([&] {
    const std::lock_guard lock(texture_objects().mutex);
    require(handle == 0 || texture_objects().by_handle.erase(handle) != 0);
  });
  // NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA makes this handle a number.
  return error != cudaSuccess ? error : cudaFree(reinterpret_cast<void*>(handle));
}

}  // namespace

void destroy_textures() {
  const std::lock_guard lock(texture_objects().mutex);
  texture_objects().by_handle.clear();
}

}  // namespace ferry::cudart

using namespace ferry::cudart;

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling,
                                    const cudaResourceViewDesc* view) {
  return call([&] {
    if (view) refuse_call("views of a texture", "cudaResourceViewDesc");
    require(texture && resource);
    require(sampling, cudaErrorInvalidResourceHandle);
    Texture made = layout_of(*resource);
    set_sampling(made, *sampling, *resource);
    *texture = publish(made, "the texture object", *resource, *sampling);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface,
                                    const cudaResourceDesc* resource) {
  return call([&] {
    require(surface && out(resource).resType == cudaResourceTypeArray);
    *surface = publish(layout_of(*resource), "the surface object", *resource, {});
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return destroy_object(texture);
}
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return destroy_object(surface);
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t texture) {
  return call([&] { out(resource) = description_of(texture).first; });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling,
                                            cudaTextureObject_t texture) {
  return call([&] { out(sampling) = description_of(texture).second; });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t surface) {
  return cudaGetTextureObjectResourceDesc(resource, surface);
}
