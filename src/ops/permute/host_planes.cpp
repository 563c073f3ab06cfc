#include "ops/permute/host_planes.hpp"

#include <algorithm>
#include <cstring>

#include "core/streaming.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/permute/host_planes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ferry::ops::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Offset = std::uint32_t;

template <class Tag>
HWY_INLINE auto load(Tag tag, const std::byte* from) {
  return LoadU(tag, reinterpret_cast<const hn::TFromD<Tag>*>(from));
}
template <class Tag>
HWY_INLINE void store(hn::Vec<Tag> lanes, Tag tag, std::byte* to) {
  StoreU(lanes, tag, reinterpret_cast<hn::TFromD<Tag>*>(to));
}

// std::array's constructors are not compiled for each target, so NEON's vectors cannot be in one.
// NOLINTBEGIN(modernize-avoid-c-arrays)

/// `Width` elements of every `Width`th row, side by side.
template <std::size_t Width, class Tag>
HWY_INLINE hn::Vec<Tag> load_rows(Tag tag, const std::byte* from, const Offset* rows) {
  if constexpr (MaxLanes(Tag()) == Width) {
    return load(tag, from + *rows);
  } else {
    const hn::Half<Tag> half;
    return Combine(tag, load_rows<Width>(half, from, rows + MaxLanes(half)),
                   load_rows<Width>(half, from, rows));
  }
}

/// Turns `Height` rows of `Width` elements. Shuffles stay within 16 bytes, so a wider vector takes
/// several squares, one above the other.
template <class Lane, std::size_t Width, std::size_t Height>
HWY_INLINE void turn_patch(std::byte* to, const Offset* columns, const std::byte* from,
                           const Offset* rows) {
#if HWY_TARGET == HWY_SCALAR
  std::memcpy(to + *columns, from + *rows, sizeof(Lane));
#else
  const hn::FixedTag<Lane, Height> column;
  hn::Vec<decltype(column)> lines[Width];
  hn::Vec<decltype(column)> before[Width];
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Width; ++i) lines[i] = load_rows<Width>(column, from, rows + i);
  // Each perfect shuffle rotates an element's (row, column) number by one bit.
  if constexpr (Width > 1) {
#pragma GCC unroll 4
    for (std::size_t turned = 1; turned < Width; turned *= 2) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < Width; ++i) before[i] = lines[i];
#pragma GCC unroll 8
      for (std::size_t i = 0; i < Width / 2; ++i) {
        lines[2 * i] = InterleaveLower(column, before[i], before[i + Width / 2]);
        lines[2 * i + 1] = InterleaveUpper(column, before[i], before[i + Width / 2]);
      }
    }
  }
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Width; ++i) store(lines[i], column, to + columns[i]);
#endif
}

template <class Lane>
constexpr std::size_t lanes_in(std::size_t bytes) {
  return std::min(bytes / sizeof(Lane), MaxLanes(hn::ScalableTag<Lane>()));
}

/// Transposes with the largest patches that fit. The last patch of a row or column overlaps the one
/// before it.
template <class Lane, std::size_t Width = lanes_in<Lane>(16),
          std::size_t Height = lanes_in<Lane>(32)>
void turn_patches(std::byte* to, const std::byte* from, const Planes& planes) {
  const std::size_t height = planes.rows.size();
  const std::size_t width = planes.columns.size();
  if constexpr (Height > 1) {
    if (height < Height || width < Width) {
      return turn_patches<Lane, std::min(Width, Height / 2), Height / 2>(to, from, planes);
    }
  }
  constexpr std::size_t line = cache_line / sizeof(Lane);
  const Offset* const rows = planes.rows.data();
  const Offset* const columns = planes.columns.data();
  for (std::size_t plane = 0; plane < planes.in_starts.size(); ++plane) {
    const std::byte* const in = from + planes.in_starts[plane];
    std::byte* const out = to + planes.out_starts[plane];
    // Down a strip that is one cache line wide, so that each line is used up while it is in L1.
    for (std::size_t left = 0; left < width; left += line) {
      const std::size_t right = std::min(left + line, width);
      for (std::size_t y = 0; y < height; y += Height) {
        const std::size_t row = std::min(y, height - Height);
        for (std::size_t x = left; x < right; x += Width) {
          const std::size_t column = std::min(x, width - Width);
          turn_patch<Lane, Width, Height>(out + row * sizeof(Lane), columns + column,
                                          in + column * sizeof(Lane), rows + row);
        }
      }
    }
  }
}

/// Converts between `Count` separate lines and one interleaved line, such as a picture's colours.
template <class Lane, std::size_t Count>
struct Channels {
  static constexpr std::size_t lanes = lanes_in<Lane>(32);
  using Tag = hn::FixedTag<Lane, lanes>;

  static HWY_INLINE void split(std::byte* to, const Offset* lines, const std::byte* from) {
    const auto* const mixed = reinterpret_cast<const Lane*>(from);
    hn::Vec<Tag> v[Count];
    if constexpr (Count == 2) LoadInterleaved2(Tag(), mixed, v[0], v[1]);
    if constexpr (Count == 3) LoadInterleaved3(Tag(), mixed, v[0], v[1], v[2]);
    if constexpr (Count == 4) LoadInterleaved4(Tag(), mixed, v[0], v[1], v[2], v[3]);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Count; ++i) store(v[i], Tag(), to + lines[i]);
  }

  static HWY_INLINE void join(std::byte* to, const std::byte* from, const Offset* lines) {
    auto* const mixed = reinterpret_cast<Lane*>(to);
    hn::Vec<Tag> v[Count];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Count; ++i) v[i] = load(Tag(), from + lines[i]);
    if constexpr (Count == 2) StoreInterleaved2(v[0], v[1], Tag(), mixed);
    if constexpr (Count == 3) StoreInterleaved3(v[0], v[1], v[2], Tag(), mixed);
    if constexpr (Count == 4) StoreInterleaved4(v[0], v[1], v[2], v[3], Tag(), mixed);
  }

  /// Returns false, having done nothing, unless the planes split or join exactly `Count` channels.
  static bool turn(std::byte* to, const std::byte* from, const Planes& planes) {
    const bool splits =
        planes.are_rows_packed && planes.columns.size() == Count && planes.rows.size() >= lanes;
    const bool joins =
        planes.are_columns_packed && planes.rows.size() == Count && planes.columns.size() >= lanes;
    if (!splits && !joins) return false;
    const std::size_t length = (splits ? planes.rows : planes.columns).size();
    const Offset* const lines = (splits ? planes.columns : planes.rows).data();
    for (std::size_t plane = 0; plane < planes.in_starts.size(); ++plane) {
      const std::byte* const in = from + planes.in_starts[plane];
      std::byte* const out = to + planes.out_starts[plane];
      for (std::size_t i = 0; i < length; i += lanes) {
        const std::size_t at = std::min(i, length - lanes) * sizeof(Lane);
        splits ? split(out + at, lines, in + at * Count) : join(out + at * Count, in + at, lines);
      }
    }
    return true;
  }
};

// NOLINTEND(modernize-avoid-c-arrays)

template <class Lane>
void turn_words(std::byte* to, const std::byte* from, const Planes& planes) {
  const bool are_channels = Channels<Lane, 2>::turn(to, from, planes) ||
                            Channels<Lane, 3>::turn(to, from, planes) ||
                            Channels<Lane, 4>::turn(to, from, planes);
  if (!are_channels) turn_patches<Lane>(to, from, planes);
}

/// Transposes elements of any size, in pieces of `Piece` bytes. The last piece overlaps the one
/// before.
template <std::size_t Piece = 32>
void turn_elements(std::byte* to, const std::byte* from, const Planes& planes) {
  const std::size_t size = planes.element_bytes;
  if constexpr (Piece > 1) {
    if (size < Piece) return turn_elements<Piece / 2>(to, from, planes);
  }
  const hn::CappedTag<std::uint8_t, Piece> tag;
  const std::size_t last = size - Lanes(tag);
  for (std::size_t plane = 0; plane < planes.in_starts.size(); ++plane) {
    const std::byte* in = from + planes.in_starts[plane];
    for (const Offset column : planes.columns) {
      std::byte* out = to + planes.out_starts[plane] + column;
      for (const Offset row : planes.rows) {
        for (std::size_t i = 0; i < last; i += Lanes(tag))
          store(load(tag, in + row + i), tag, out + i);
        store(load(tag, in + row + last), tag, out + last);
        out += size;
      }
      in += size;
    }
  }
}

void turn_any(std::byte* to, const std::byte* from, const Planes& planes) {
  switch (planes.element_bytes) {
    case 1: return turn_words<std::uint8_t>(to, from, planes);
    case 2: return turn_words<std::uint16_t>(to, from, planes);
    case 4: return turn_words<std::uint32_t>(to, from, planes);
    case 8: return turn_words<std::uint64_t>(to, from, planes);
    default: return turn_elements(to, from, planes);
  }
}

}  // namespace ferry::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ferry::ops {

HWY_EXPORT(turn_any);

void turn_planes(std::byte* out_stage, const std::byte* in_stage, const Planes& planes) {
  HWY_DYNAMIC_DISPATCH(turn_any)(out_stage, in_stage, planes);
}

}  // namespace ferry::ops
#endif
