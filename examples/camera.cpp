// Prepares a camera's frames for a neural network: packed bytes become planar, normalised 16-bit
// floats in one pass. Two frames are in flight, so that one's upload overlaps the other's kernels.
#include <array>
#include <cstdint>
#include <ferry/ferry.hpp>
#include <iostream>
#include <vector>

constexpr std::size_t height = 120;
constexpr std::size_t width = 160;
constexpr std::size_t colours = 3;
constexpr std::size_t frames = 6;

// The network wants (byte / 255 - mean) / deviation, with its own numbers for each colour.
constexpr std::array means{0.485, 0.456, 0.406};
constexpr std::array deviations{0.229, 0.224, 0.225};

ferry::Convert normalisation() {
  std::array<double, colours> scales{};
  std::array<double, colours> offsets{};
  for (std::size_t colour = 0; colour < colours; ++colour) {
    scales[colour] = 1 / (255 * deviations[colour]);
    offsets[colour] = -means[colour] / deviations[colour];
  }
  return {.scale = scales, .offset = offsets, .axis = 2};
}

/// Stands for the camera's driver. Returns the sum of each colour, as it will be once normalised.
std::array<float, colours> capture(ferry::Pinned<std::uint8_t>& pixels, std::size_t frame) {
  std::array<double, colours> sums{};
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    pixels[i] = static_cast<std::uint8_t>(150 + (i * i + 13 * frame) % (40 + 9 * frame));
    sums[i % colours] += (pixels[i] / 255.0 - means[i % colours]) / deviations[i % colours];
  }
  return {static_cast<float>(sums[0]), static_cast<float>(sums[1]), static_cast<float>(sums[2])};
}

/// All that one frame in flight needs.
struct Slot {
  explicit Slot(const ferry::Device& device)
      : queue(device.create_queue()),
        pixels(device.allocate_pinned<std::uint8_t>(height * width * colours)),
        packed(device.allocate<std::uint8_t>(pixels.size())),
        planar(device.allocate<ferry::Half>(pixels.size())) {}

  ferry::Queue queue;
  ferry::Pinned<std::uint8_t> pixels;
  ferry::Buffer<std::uint8_t> packed;
  ferry::Buffer<ferry::Half> planar;
};

int main() try {
  const auto device = ferry::Device::open("auto");
  const ferry::Permutation<ferry::Half, std::uint8_t> prepare(device, {height, width, colours},
                                                              {2, 0, 1}, normalisation());
  std::array slots{Slot(device), Slot(device)};
  ferry::Buffer<float> sums = device.allocate<float>(frames * colours);

  std::vector<float> want;
  for (std::size_t frame = 0; frame < frames; ++frame) {
    auto& [queue, pixels, packed, planar] = slots[frame % slots.size()];
    queue.wait();  // The frame before last used this slot, and may still be reading its pixels.
    for (const float sum : capture(pixels, frame)) want.push_back(sum);

    packed.upload_async(queue, pixels);
    prepare(queue, planar, packed);
    // The network would run here. These sums could set the camera's white balance.
    ferry::reduce(queue, sums.view(frame * colours, colours), planar, {colours, height, width},
                  {1, 2}, ferry::Reduction::sum);
  }
  device.wait();

  const ferry::Report report =
      ferry::compare(sums.download(), want, ferry::Tolerance::of(ferry::NumberType::float16));
  std::cout << device.id() << ": " << report;
  return report ? 0 : 1;
} catch (const ferry::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
