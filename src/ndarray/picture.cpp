#include "ndarray/picture.hpp"

#include <png.h>

#include <algorithm>
#include <array>

#include "compare/diff/box.hpp"
#include "compare/diff/diff.hpp"
#include "core/arithmetic.hpp"

namespace ferry {
namespace {

using Colour = std::array<std::uint8_t, 3>;

constexpr Colour paper{255, 255, 255};
constexpr Colour ink{20, 20, 28};
constexpr Colour not_a_number{255, 0, 255};
constexpr std::size_t longest_side = 512;
constexpr std::size_t shortest_side = 128;
constexpr std::size_t margin = 12;
constexpr std::size_t heading = 34;

// The captions' letters, in rows of five dots.
constexpr std::string_view letters = "CDEFGINOPRTX";
constexpr std::array<std::array<std::uint8_t, 7>, letters.size()> glyphs{{
    {14, 17, 16, 16, 16, 17, 14},
    {30, 17, 17, 17, 17, 17, 30},
    {31, 16, 16, 30, 16, 16, 31},
    {31, 16, 16, 30, 16, 16, 16},
    {14, 17, 16, 23, 17, 17, 14},
    {14, 4, 4, 4, 4, 4, 14},
    {17, 25, 25, 21, 19, 19, 17},
    {14, 17, 17, 17, 17, 17, 14},
    {30, 17, 17, 30, 16, 16, 16},
    {30, 17, 17, 30, 20, 18, 17},
    {31, 4, 4, 4, 4, 4, 4},
    {17, 17, 10, 4, 10, 17, 17},
}};

Colour blend(const Colour& from, const Colour& to, long double share) {
  Colour colour{};
  for (std::size_t i = 0; i < colour.size(); ++i)
    colour[i] =
        static_cast<std::uint8_t>(from[i] + (to[i] - from[i]) * std::clamp(share, 0.0L, 1.0L));
  return colour;
}

class Canvas {
 public:
  Canvas(std::size_t width, std::size_t height) : width_(width), pixels_(width * height, paper) {}

  void fill(std::size_t left, std::size_t top, std::size_t width, std::size_t height,
            Colour colour) {
    for (std::size_t y = top; y < top + height; ++y)
      std::fill_n(&pixels_[y * width_ + left], width, colour);
  }

  void write(std::size_t left, std::size_t top, std::string_view text) {
    for (const char letter : text) {
      for (std::size_t dot = 0; dot < 35; ++dot) {
        if ((glyphs[letters.find(letter)][dot / 5] >> (4 - dot % 5) & 1) != 0)
          fill(left + dot % 5 * 2, top + dot / 5 * 2, 2, 2, ink);
      }
      left += 12;
    }
  }

  std::string encode() const {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = static_cast<png_uint_32>(width_);
    image.height = static_cast<png_uint_32>(pixels_.size() / width_);
    image.format = PNG_FORMAT_RGB;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string bytes(size, '\0');
    if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) == 0)
      fail(Error::Kind::system, fmt::format("cannot encode the picture: {}", image.message));
    return bytes.substr(0, size);
  }

 private:
  std::size_t width_;
  std::vector<Colour> pixels_;
};

/// For each pixel of a panel, the element that it shows.
struct Panel {
  explicit Panel(const comparison::Diff& diff) {
    const std::size_t size = diff.size();
    std::size_t columns = comparison::columns_to_draw(diff.shape);
    // A long row is folded, at a power of two, where faults tend to line up.
    if (columns == size && size > longest_side)
      columns = std::bit_ceil(static_cast<std::size_t>(std::sqrt(size)));
    const std::size_t rows = divide_up(size, columns);
    const std::size_t longest = std::max(rows, columns);
    const auto side = [&](std::size_t extent) {
      const std::size_t fitted = longest <= longest_side ? longest_side / longest * extent
                                                         : extent * longest_side / longest;
      return std::max(fitted, shortest_side);
    };
    width = side(columns);
    height = side(rows);
    for (std::size_t y = 0; y < height; ++y) {
      const std::size_t top = y * rows / height;
      const std::size_t bottom = std::max((y + 1) * rows / height, top + 1);
      const Bitmap wrong_columns =
          diff.wrong.fold(true, top * columns, std::min(bottom * columns, size), columns);
      for (std::size_t x = 0; x < width; ++x) {
        const std::size_t left = x * columns / width;
        const std::size_t right = std::max((x + 1) * columns / width, left + 1);
        const std::size_t column = wrong_columns.find(true, left, right);
        std::size_t index = top * columns + (column == right ? left : column);
        while (column != right && !diff.wrong[index]) index += columns;
        elements.push_back(index < size ? std::optional(index) : std::nullopt);
      }
    }
  }

  std::size_t width;
  std::size_t height;
  std::vector<std::optional<std::size_t>> elements;
};

class Picture {
 public:
  explicit Picture(const comparison::Diff& diff)
      : diff_(diff), panel_(diff), canvas_(left_of(3), heading + panel_.height + margin) {
    for (const std::optional<std::size_t> index : panel_.elements) {
      if (!index) continue;
      if (const long double value = level(diff.want[*index]); std::isfinite(value)) {
        least_ = std::min(least_, value);
        most_ = std::max(most_, value);
      }
      if (diff.wrong[*index] && std::isfinite(error(*index)))
        worst_ = std::max(worst_, error(*index));
    }
  }

  std::string encode() {
    draw(0, "GOT", [&](std::size_t index) { return shade(diff_.got[index]); });
    draw(1, "EXPECTED", [&](std::size_t index) { return shade(diff_.want[index]); });
    draw(2, "DIFFERENCE", [&](std::size_t index) { return heat(index); });
    enlarge_lone_mismatches();
    return canvas_.encode();
  }

 private:
  std::size_t left_of(std::size_t panel) const { return margin + panel * (panel_.width + margin); }
  long double error(std::size_t index) const {
    return std::abs(diff_.got[index] - diff_.want[index]);
  }
  long double level(comparison::Value value) const {
    return format_of(diff_.got.type).parts == 2 ? std::abs(value) : value.real();
  }

  /// Both arrays have the expected one's scale.
  Colour shade(comparison::Value value) const {
    if (!comparison::is_finite(value)) return not_a_number;
    const long double above = level(value) - least_;
    const long double share = most_ > least_ ? above / (most_ - least_)
                              : above == 0   ? 0.5L
                                             : above > 0;
    return blend({16, 32, 72}, {208, 236, 244}, share);
  }

  Colour heat(std::size_t index) const {
    if (!diff_.wrong[index]) return ink;
    return std::isfinite(error(index)) ? blend({255, 208, 0}, {255, 32, 32}, error(index) / worst_)
                                       : not_a_number;
  }

  void draw(std::size_t panel, std::string_view caption, const auto& colour_of) {
    canvas_.write(left_of(panel), margin, caption);
    for (std::size_t pixel = 0; pixel < panel_.elements.size(); ++pixel) {
      if (const std::optional<std::size_t> index = panel_.elements[pixel])
        canvas_.fill(left_of(panel) + pixel % panel_.width, heading + pixel / panel_.width, 1, 1,
                     colour_of(*index));
    }
  }

  /// One pixel is too easy to miss.
  void enlarge_lone_mismatches() {
    std::vector<std::pair<std::size_t, std::size_t>> wrong;
    for (std::size_t pixel = 0; pixel < panel_.elements.size(); ++pixel) {
      const std::optional<std::size_t> index = panel_.elements[pixel];
      if (index && diff_.wrong[*index]) wrong.emplace_back(pixel, *index);
    }
    if (wrong.size() > 64) return;
    for (const auto& [pixel, index] : wrong)
      canvas_.fill(left_of(2) + pixel % panel_.width - 3, heading + pixel / panel_.width - 3, 7, 7,
                   heat(index));
  }

  const comparison::Diff& diff_;
  Panel panel_;
  Canvas canvas_;
  long double least_ = INFINITY;
  long double most_ = -INFINITY;
  long double worst_ = 0;
};

}  // namespace

std::string draw_picture(const ArrayPair& pair) {
  const comparison::Diff diff(pair.got.numbers(), pair.want.numbers(), pair.want.shape(),
                              pair.tolerance);
  return Picture(diff).encode();
}

}  // namespace ferry
