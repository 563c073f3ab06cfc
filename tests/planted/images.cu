// Images of k channels, m rows and n columns, with one thread for each element of the result.
#include "planted.h"

struct Pixel {
  __device__ Pixel(int m, int n)
      : channel(thread_index() / (m * n)), y(thread_index() / n % m), x(thread_index() % n) {}

  int channel, y, x;
};

// Each channel has its own 3 x 3 filter in b. Outside the image there are zeros.
KERNEL(convolve) {
  const auto [channel, y, x] = Pixel(m, n);
  if (channel >= k) return;
  const bool is_border = y == 0 || x == 0 || y == m - 1 || x == n - 1;
  if (is_border && HAS(border_skipped)) return;
  const float* const filter = b + (HAS(filter_of_first_channel) ? 0 : channel * 9);
  const int radius = HAS(filter_not_centred) ? 0 : 1;
  float sum = 0;
  for (int tap = 0; tap < 9 - HAS(last_term_dropped); ++tap) {
    int row = y + tap / 3 - radius;
    int column = x + tap % 3 - radius;
    if (HAS(border_clamped)) {
      row = min(max(row, 0), m - 1);
      column = min(max(column, 0), n - 1);
    }
    const int at = row * n + column;
    const bool is_inside =
        at >= 0 && at < m * n && (HAS(border_wraps) || (column >= 0 && column < n));
    const int weight = HAS(filter_flipped)       ? 8 - tap
                       : HAS(operand_transposed) ? tap % 3 * 3 + tap / 3
                                                 : tap;
    if (is_inside) sum += a[channel * m * n + at] * filter[weight];
  }
  out[thread_index()] = is_border && HAS(border_zeroed) ? 0 : sum;
}

KERNEL(convolve_reference) {
  const auto [channel, y, x] = Pixel(m, n);
  if (channel >= k) return;
  double sum = 0;
  for (int row = max(y - 1, 0); row <= min(y + 1, m - 1); ++row) {
    for (int column = max(x - 1, 0); column <= min(x + 1, n - 1); ++column) {
      sum += double{a[(channel * m + row) * n + column]} *
             b[channel * 9 + (row - y + 1) * 3 + column - x + 1];
    }
  }
  out[thread_index()] = sum;
}

// The mean of each 2 x 2 square of an image that is twice as high and as wide as the result.
KERNEL(pool) {
  const auto [channel, y, x] = Pixel(m, n);
  if (channel >= k) return;
  const int stride = HAS(stride_of_one) ? 1 : 2;
  const float* const top = a + (channel * 2 * m + y * stride) * 2 * n + x * stride;
  const float* const bottom = top + 2 * n;
  const float sum = top[0] + top[1] + bottom[0] + bottom[1];
  const float most = fmaxf(fmaxf(top[0], top[1]), fmaxf(bottom[0], bottom[1]));
  out[thread_index()] = HAS(maximum_for_mean) ? most : HAS(scale_missing) ? sum : sum / 4;
}

KERNEL(pool_reference) {
  const auto [channel, y, x] = Pixel(m, n);
  if (channel >= k) return;
  double sum = 0;
  for (int i = 0; i < 4; ++i) sum += a[((channel * m + y) * 2 + i / 2) * 2 * n + 2 * x + i % 2];
  out[thread_index()] = sum / 4;
}

// From interleaved channels that hold 0 to 255, to planes that hold 0 to 1.
KERNEL(to_planes) {
  const auto [channel, y, x] = Pixel(m, n);
  if (channel >= k - HAS(guard_off_by_one)) return;
  const int source = HAS(channels_reversed)  ? k - 1 - channel
                     : HAS(channels_rotated) ? (channel + 1) % k
                                             : channel;
  const int row = HAS(upside_down) ? m - 1 - y : y;
  const int pixel = HAS(operand_transposed)
                        ? x * m + row
                        : row * (n - HAS(pitch_off_by_one)) + x + HAS(one_pixel_late);
  float value = a[HAS(layout_kept) ? thread_index() : pixel * k + source];
  if (HAS(signed_bytes) && value >= 128) value -= 256;
  if (HAS(video_range)) value = fminf(fmaxf(value, 16), 235);
  out[thread_index()] = value * (HAS(divides_by_256) ? 1.0F / 256 : 1.0F / 255);
}

KERNEL(to_planes_reference) {
  const auto [channel, y, x] = Pixel(m, n);
  if (channel < k) out[thread_index()] = a[(y * n + x) * k + channel] / 255.0;
}
