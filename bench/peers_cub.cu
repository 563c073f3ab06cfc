// CUB's sums behind a C interface, for peers_reduce.py.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>

namespace {

struct RowStart {
  int columns;
  __host__ __device__ int operator()(int row) const { return row * columns; }
};

}  // namespace

/// Queues `runs` sums of each row. `room` is device memory for CUB to use. Returns a cudaError_t.
extern "C" __attribute__((visibility("default"))) int peers_cub_sum(float* out, const float* in,
                                                                    int rows, int columns,
                                                                    void* room,
                                                                    std::size_t room_bytes,
                                                                    int runs) {
  const auto starts =
      thrust::make_transform_iterator(thrust::make_counting_iterator(0), RowStart{columns});
  cudaError_t status = cudaSuccess;
  for (int run = 0; run < runs && status == cudaSuccess; ++run) {
    status = rows == 1 ? cub::DeviceReduce::Sum(room, room_bytes, in, out, columns)
                       : cub::DeviceSegmentedReduce::Sum(room, room_bytes, in, out, rows, starts,
                                                         starts + 1);
  }
  return status;
}
