// A tiled two-dimensional kernel from a file, with shared memory that is sized at launch.
#include <algorithm>
#include <ferry/ferry.hpp>
#include <iostream>
#include <vector>

constexpr int width = 1001;
constexpr int height = 603;
constexpr int radius = 3;

std::vector<float> blur_on_host(const std::vector<float>& image) {
  std::vector<float> blurred;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      float sum = 0;
      for (int row = y - radius; row <= y + radius; ++row) {
        for (int col = x - radius; col <= x + radius; ++col) {
          const int pixel = std::clamp(row, 0, height - 1) * width + std::clamp(col, 0, width - 1);
          sum += image[static_cast<std::size_t>(pixel)];
        }
      }
      blurred.push_back(sum / ((2 * radius + 1) * (2 * radius + 1)));
    }
  }
  return blurred;
}

int main() try {
  std::vector<float> image(std::size_t{width} * height);
  for (std::size_t i = 0; i < image.size(); ++i) image[i] = static_cast<float>(i * i % 251);

  const auto device = ferry::Device::open("auto");
  const ferry::Kernel blur = device.compile_file(EXAMPLES_DIR "/blur.cu").kernel("blur");
  ferry::Buffer<float> blurred = device.allocate<float>(image.size());

  // A small GPU may allow this kernel fewer threads than it does others.
  const int side = blur.max_block_threads() >= 256 ? 16 : 8;
  blur.launch(ferry::Grid::covering(width, height).with_block(side, side), blurred,
              device.upload(image), width, height, radius,
              ferry::shared<float>((side + 2 * radius) * (side + 2 * radius)));

  const ferry::Report report = ferry::compare(blurred.download(), blur_on_host(image));
  std::cout << device.id() << ": " << report;
  return report ? 0 : 1;
} catch (const ferry::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
