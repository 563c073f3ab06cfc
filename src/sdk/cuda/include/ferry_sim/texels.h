// Which types a texture can hold, and what a texture or a surface object points to.
#pragma once

#include <ferry_sim/arrays.h>

#include <type_traits>

namespace ferry_sim {

/// The channel type and the channel count of a scalar, or of a vector such as uchar4.
template <class Texel, class = void>
struct Channels {
  using Channel = Texel;
  static constexpr int count = 1;
};
template <class Texel>
struct Channels<Texel, decltype(void(Texel::x))> {
  using Channel = decltype(Texel::x);
  static constexpr int count = sizeof(Texel) / sizeof(Channel);
};

/// What a texture or surface object points to. It is in device memory, so the checker sees a kernel
/// use one that has been destroyed.
struct Texture {
  char* texels;
  size_t pitch, slice_pitch;
  int size[3];  ///< Layers and a cube's faces count as depth.
  int channels, channel_bytes;
  cudaChannelFormatKind kind;
  /// The integer that a normalised read turns into 1.0, or 0 if reads are not normalised.
  int full_scale;
  int is_filtered;
  /// A normalised coordinate is rounded down to a multiple of 1 / steps. This is 0 if coordinates
  /// count texels.
  int steps;
  cudaTextureAddressMode modes[3];
  unsigned border[4];  ///< The border's colour, in the form that load_channel() returns.
};

}  // namespace ferry_sim

template <class Texel>
cudaChannelFormatDesc cudaCreateChannelDesc() {
  using Channel = typename ferry_sim::Channels<Texel>::Channel;
  constexpr int count = ferry_sim::Channels<Texel>::count;
  constexpr int bits = 8 * sizeof(Channel);
  if (!std::is_arithmetic<Channel>::value || bits > 32 || count == 3 || count > 4)
    return {0, 0, 0, 0, cudaChannelFormatKindNone};
  return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 2 ? bits : 0,
          std::is_floating_point<Channel>::value ? cudaChannelFormatKindFloat
          : std::is_signed<Channel>::value       ? cudaChannelFormatKindSigned
                                                 : cudaChannelFormatKindUnsigned};
}
