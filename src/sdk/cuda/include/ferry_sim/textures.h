// Reading textures in a kernel. This is ordinary device code, so it is widened and checked with the
// kernel that calls it. The fixed-point steps are those that an H100 shows.
#pragma once

#include <ferry_sim/formats.h>
#include <ferry_sim/texels.h>

namespace ferry_sim {

/// Filtering weights are multiples of 1 / whole_weight.
constexpr int whole_weight = 256;
/// The index of a texel that is outside, and so has the border's colour.
constexpr int on_border = -1;

__device__ inline const Texture& texture_of(unsigned long long object) {
  return *reinterpret_cast<const Texture*>(object);
}

/// Returns one channel of a texel, as the bits of a float or as a 32-bit integer.
__device__ inline unsigned load_channel(const Texture& texture, int x, int y, int z, int channel) {
  if (channel >= texture.channels) return 0;
  if ((x | y | z) < 0) return texture.border[channel];
  const char* const row = texture.texels + z * texture.slice_pitch + y * texture.pitch;
  const size_t index = size_t{1} * x * texture.channels + channel;
  const bool is_signed = texture.kind == cudaChannelFormatKindSigned;
  if (texture.channel_bytes == 4) return reinterpret_cast<const unsigned*>(row)[index];
  if (texture.channel_bytes == 1)
    return is_signed ? static_cast<signed char>(row[index])
                     : static_cast<unsigned char>(row[index]);
  const unsigned short bits = reinterpret_cast<const unsigned short*>(row)[index];
  if (texture.kind == cudaChannelFormatKindFloat)
    return bit_cast<unsigned>(static_cast<float>(FloatFormat<5, 10>::decode(bits)));
  return is_signed ? static_cast<short>(bits) : bits;
}

__device__ inline unsigned normalise(double number, int full_scale) {
  return bit_cast<unsigned>(static_cast<float>(number < -full_scale ? -1 : number / full_scale));
}

__device__ inline unsigned read_channel(const Texture& texture, int x, int y, int z, int channel) {
  const unsigned bits = load_channel(texture, x, y, z, channel);
  return texture.full_scale == 0 ? bits : normalise(static_cast<int>(bits), texture.full_scale);
}

/// Rounds a filtered value to the precision of its texels, or to 16 bits if they are integers.
__device__ inline unsigned round_blend(const Texture& texture, double sum) {
  if (texture.full_scale != 0) {
    const int finer = texture.kind == cudaChannelFormatKindSigned ? 32767 : 65535;
    return normalise(__builtin_floor(sum * finer / texture.full_scale + 0.5), finer);
  }
  using Half = FloatFormat<5, 10>;
  sum *= 1 + 1e-15;  // Ties go away from zero.
  if (texture.channel_bytes == 2) sum = Half::decode(Half::encode(sum, Rounding::nearest));
  return bit_cast<unsigned>(static_cast<float>(sum));
}

/// Along one axis, the two texels around a coordinate and the weight of the second.
struct Neighbours {
  int first, second, weight;
};

/// Maps an index into the texture by the addressing mode. It must be no more than twice the size,
/// plus a few texels, outside.
__device__ inline int apply_mode(cudaTextureAddressMode mode, int index, int size) {
  if (mode == cudaAddressModeClamp) return index < 0 ? 0 : index < size ? index : size - 1;
  if (mode == cudaAddressModeBorder) return index >= 0 && index < size ? index : on_border;
  index += index < 0 ? 2 * size : index >= 2 * size ? -2 * size : 0;
  return index < size ? index : mode == cudaAddressModeWrap ? index - size : 2 * size - 1 - index;
}

__device__ inline Neighbours locate(const Texture& texture, int axis, float coordinate,
                                    bool is_gathered = false) {
  const cudaTextureAddressMode mode = texture.modes[axis];
  const int size = texture.size[axis];
  double position = __builtin_fabsf(coordinate) >= __FLT_MIN__ ? coordinate : 0;
  if (texture.steps != 0) {
    position = __builtin_floor(position * texture.steps) / texture.steps;
    if (mode == cudaAddressModeWrap || mode == cudaAddressModeMirror)
      position = __builtin_isinf(position) ? 0 : position - 2 * __builtin_floor(position / 2);
    position *= size;
  }
  const bool is_clamped = mode == cudaAddressModeClamp && !is_gathered;
  const double least = is_clamped ? 0.5 : -2;
  const double most = is_clamped ? size - 0.5 : 2.0 * size + 2;
  position = position < least ? least : position > most ? most : position;
  // A texel's value belongs to its centre.
  if (texture.is_filtered || is_gathered)
    position = __builtin_floor(position * whole_weight + 0.5) / whole_weight - 0.5;
  const int index = static_cast<int>(__builtin_floor(position));
  return {apply_mode(mode, index, size), apply_mode(mode, index + 1, size),
          static_cast<int>((position - index) * whole_weight)};
}

__device__ inline Neighbours in_layer(const Texture& texture, int layer, int faces = 1,
                                      int face = 0) {
  const unsigned last = texture.size[2] / faces - 1;
  const int index =
      static_cast<int>(static_cast<unsigned>(layer) < last ? layer : last) * faces + face;
  return {index, index, 0};
}

/// Returns the filtering weight of one corner. The whole weight is split by z, then by x and then
/// by y, and rounded each time. Bits 0 to 2 of `corner` select the neighbour along x, y and z.
__device__ inline int weight_of(int corner, Neighbours x, Neighbours y, Neighbours z) {
  const auto part = [](int weight, int share) {
    return (weight * share + whole_weight / 2) / whole_weight;
  };
  const int slice = corner & 4 ? z.weight : whole_weight - z.weight;
  const int column = corner & 1 ? part(slice, x.weight) : slice - part(slice, x.weight);
  const int diagonal = part(column, corner & 1 ? y.weight : whole_weight - y.weight);
  return (corner & 1) == (corner >> 1 & 1) ? diagonal : column - diagonal;
}

/// Builds a texel from `channel(i)`, which returns the bits of a float or an integer.
template <class Texel, class Channel>
__device__ Texel make_texel(Channel channel) {
  using Number = typename Channels<Texel>::Channel;
  struct {
    Number each[Channels<Texel>::count];
  } numbers;
  for (int i = 0; i < Channels<Texel>::count; ++i) {
    const unsigned bits = channel(i);
    numbers.each[i] = std::is_floating_point<Number>::value
                          ? static_cast<Number>(bit_cast<float>(bits))
                          : static_cast<Number>(bits);
  }
  return bit_cast<Texel>(numbers);
}

template <class Texel>
__device__ Texel sample(const Texture& texture, float u, float v, Neighbours z, int corners = 4) {
  const Neighbours x = locate(texture, 0, u);
  const Neighbours y = locate(texture, 1, v);
  if (!std::is_floating_point<typename Channels<Texel>::Channel>::value || !texture.is_filtered)
    return make_texel<Texel>(
        [&](int i) { return read_channel(texture, x.first, y.first, z.first, i); });
  double sums[Channels<Texel>::count] = {};
#pragma unroll 1
  for (int corner = 0; corner < corners; ++corner) {
    const int weight = weight_of(corner, x, y, z);
    if (weight == 0) continue;
    for (int i = 0; i < Channels<Texel>::count; ++i) {
      const unsigned bits =
          load_channel(texture, corner & 1 ? x.second : x.first, corner & 2 ? y.second : y.first,
                       corner & 4 ? z.second : z.first, i);
      sums[i] += weight *
                 (texture.full_scale == 0 ? double{bit_cast<float>(bits)} : static_cast<int>(bits));
    }
  }
  return make_texel<Texel>([&](int i) { return round_blend(texture, sums[i] / whole_weight); });
}

}  // namespace ferry_sim

template <class T>
__device__ T tex1Dfetch(cudaTextureObject_t object, int x) {
  const ferry_sim::Texture& texture = ferry_sim::texture_of(object);
  const bool is_inside = x >= 0 && x < texture.size[0];
  return ferry_sim::make_texel<T>(
      [&](int i) { return is_inside ? ferry_sim::read_channel(texture, x, 0, 0, i) : 0; });
}

template <class T>
__device__ T tex2D(cudaTextureObject_t object, float x, float y) {
  return ferry_sim::sample<T>(ferry_sim::texture_of(object), x, y, {});
}

template <class T>
__device__ T tex1D(cudaTextureObject_t object, float x) {
  return tex2D<T>(object, x, 0);
}

template <class T>
__device__ T tex3D(cudaTextureObject_t object, float x, float y, float z) {
  const ferry_sim::Texture& texture = ferry_sim::texture_of(object);
  return ferry_sim::sample<T>(texture, x, y, ferry_sim::locate(texture, 2, z), 8);
}

template <class T>
__device__ T tex2DLayered(cudaTextureObject_t object, float x, float y, int layer) {
  const ferry_sim::Texture& texture = ferry_sim::texture_of(object);
  return ferry_sim::sample<T>(texture, x, y, ferry_sim::in_layer(texture, layer));
}

template <class T>
__device__ T tex1DLayered(cudaTextureObject_t object, float x, int layer) {
  return tex2DLayered<T>(object, x, 0, layer);
}

/// The faces are +x, -x, +y, -y, +z and -z.
template <class T>
__device__ T texCubemapLayered(cudaTextureObject_t object, float x, float y, float z, int layer) {
  const ferry_sim::Texture& texture = ferry_sim::texture_of(object);
  const float longest =
      __builtin_fmaxf(__builtin_fabsf(x), __builtin_fmaxf(__builtin_fabsf(y), __builtin_fabsf(z)));
  const int axis = __builtin_fabsf(z) == longest ? 2 : __builtin_fabsf(y) == longest ? 1 : 0;
  const bool is_negative = (axis == 2 ? z : axis == 1 ? y : x) < 0;
  const float across = axis == 1 ? x : (axis == 0 ? -z : x) * (is_negative ? -1.0F : 1.0F);
  const float down = axis != 1 ? -y : is_negative ? -z : z;
  return ferry_sim::sample<T>(texture, (across / longest + 1) / 2, (down / longest + 1) / 2,
                              ferry_sim::in_layer(texture, layer, 6, 2 * axis + is_negative));
}

template <class T>
__device__ T texCubemap(cudaTextureObject_t object, float x, float y, float z) {
  return texCubemapLayered<T>(object, x, y, z, 0);
}

/// One channel of the four texels that filtering would blend, anticlockwise from the lower left.
template <class T>
__device__ T tex2Dgather(cudaTextureObject_t object, float u, float v, int channel = 0) {
  const ferry_sim::Texture& texture = ferry_sim::texture_of(object);
  const ferry_sim::Neighbours x = ferry_sim::locate(texture, 0, u, true);
  const ferry_sim::Neighbours y = ferry_sim::locate(texture, 1, v, true);
  return ferry_sim::make_texel<T>([&](int i) {
    return ferry_sim::read_channel(texture, i == 1 || i == 2 ? x.second : x.first,
                                   i < 2 ? y.second : y.first, 0, channel);
  });
}

// Each also has a form that stores its result.
#define FERRY_SIM_STORING(name)                                                             \
  template <class T, class... Coordinates>                                                  \
  __device__ void name(T* result, cudaTextureObject_t object, Coordinates... coordinates) { \
    *result = name<T>(object, coordinates...);                                              \
  }
FERRY_SIM_STORING(tex1Dfetch)
FERRY_SIM_STORING(tex1D)
FERRY_SIM_STORING(tex2D)
FERRY_SIM_STORING(tex3D)
FERRY_SIM_STORING(tex1DLayered)
FERRY_SIM_STORING(tex2DLayered)
FERRY_SIM_STORING(texCubemap)
FERRY_SIM_STORING(texCubemapLayered)
FERRY_SIM_STORING(tex2Dgather)

// No texture here has mipmaps, so a level of detail or a gradient changes nothing.
#define FERRY_SIM_WITH_DETAIL(name, coordinates, ...)                                    \
  template <class T>                                                                     \
  __device__ T name##Lod(cudaTextureObject_t object, __VA_ARGS__, float) {               \
    return name<T> coordinates;                                                          \
  }                                                                                      \
  template <class T, class Gradient>                                                     \
  __device__ T name##Grad(cudaTextureObject_t object, __VA_ARGS__, Gradient, Gradient) { \
    return name<T> coordinates;                                                          \
  }                                                                                      \
  FERRY_SIM_STORING(name##Lod)                                                           \
  FERRY_SIM_STORING(name##Grad)
FERRY_SIM_WITH_DETAIL(tex1D, (object, x), float x)
FERRY_SIM_WITH_DETAIL(tex2D, (object, x, y), float x, float y)
FERRY_SIM_WITH_DETAIL(tex3D, (object, x, y, z), float x, float y, float z)
FERRY_SIM_WITH_DETAIL(tex1DLayered, (object, x, layer), float x, int layer)
FERRY_SIM_WITH_DETAIL(tex2DLayered, (object, x, y, layer), float x, float y, int layer)
FERRY_SIM_WITH_DETAIL(texCubemap, (object, x, y, z), float x, float y, float z)
