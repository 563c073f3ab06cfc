#include "sdk/cuda/runtime/arrays.hpp"

#include "sdk/cuda/runtime/allocations.hpp"
#include "sdk/cuda/runtime/capture.hpp"
#include "sdk/cuda/runtime/checked_process.hpp"
#include "sdk/cuda/runtime/handles.hpp"

using namespace ferry::cudart;

namespace {

using Arrays = Handles<cudaArray>;

void require_shape(cudaExtent extent, unsigned flags) {
  const auto [width, height, depth] = extent;
  const auto fits = [&](size_t most_width, size_t most_height, size_t most_depth) {
    return width <= most_width && height <= most_height && depth <= most_depth;
  };
  const bool is_layered = (flags & cudaArrayLayered) != 0;
  require(width != 0 && flags < 16);
  if ((flags & cudaArrayCubemap) != 0)
    require(width == height && (is_layered ? depth % 6 == 0 : depth == 6));
  if ((flags & (cudaArrayLayered | cudaArrayCubemap)) != 0)
    return require(depth != 0 && fits(32768, 32768, 2048));
  require(depth == 0 ? fits(131072, 65536, 0)
                     : height != 0 && (fits(16384, 16384, 16384) || fits(8192, 8192, 32768)));
}

/// Returns one end of a copy whose bytes may continue from one row of the array into the next.
Box run_in(cudaArray_const_t handle, size_t x, size_t y, size_t bytes) {
  const cudaArray array = array_at(handle);
  const Box box = array.box({x, y, 0}, {0, 1, 1});
  require(bytes <= box.slice_pitch - y * box.pitch - x);
  return flat(box.start);
}

cudaMemcpyKind to_array(cudaMemcpyKind kind) {
  require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost,
          cudaErrorInvalidMemcpyDirection);
  return kind;
}

cudaMemcpyKind from_array(cudaMemcpyKind kind) {
  require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice,
          cudaErrorInvalidMemcpyDirection);
  return kind;
}

}  // namespace

size_t cudaArray::texel_bytes() const {
  return static_cast<size_t>(count_channels(format)) * static_cast<size_t>(format.x / 8);
}

cudaExtent cudaArray::size() const {
  return {extent.width, std::max<size_t>(extent.height, 1), std::max<size_t>(extent.depth, 1)};
}

Box cudaArray::box(cudaPos at, cudaExtent region) const {
  const auto fits = [](size_t first, size_t count, size_t room) {
    return first <= room && count <= room - first;
  };
  const size_t pitch = extent.width * texel_bytes();
  require(fits(at.x, region.width, pitch) && fits(at.y, region.height, size().height) &&
          fits(at.z, region.depth, size().depth));
  return within({texels, pitch, pitch, size().height}, at);
}

cudaArray ferry::cudart::array_at(cudaArray_const_t handle) {
  return Arrays::copy_of(const_cast<cudaArray_t>(handle));
}

int ferry::cudart::count_channels(const cudaChannelFormatDesc& format) {
  const auto [x, y, z, w, kind] = format;
  const bool is_integer =
      kind == cudaChannelFormatKindSigned || kind == cudaChannelFormatKindUnsigned;
  require((is_integer || kind == cudaChannelFormatKindFloat) &&
              (x == 32 || x == 16 || (x == 8 && is_integer)) && (y == 0 || y == x) &&
              (z == 0 || z == y) && w == z,
          cudaErrorInvalidChannelDescriptor);
  return (x + y + z + w) / x;
}

void ferry::cudart::destroy_arrays() { Arrays::destroy_all(); }

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned flags) {
  return call([&] {
    cudaArray made{out(format), extent, flags};
    const size_t texel_bytes = made.texel_bytes();
    out(array) = nullptr;
    require_shape(extent, flags);
    forbid_unless_relaxed();
    const auto [width, height, depth] = made.size();
    made.texels =
        allocations().allocate(texel_bytes * width * height * depth, AllocationInfo::Kind::device);
    if (checker()) checker()->describe(made.texels, "the array", texel_bytes);
    *array = Arrays::create(made);
  });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return call([&] {
    if (!array) return;
    const cudaError_t error = cudaFree(array_at(array).texels);
    require(error == cudaSuccess, error);
    Arrays::destroy(array);
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  return call([&] {
    const cudaArray known = array_at(array);
    if (format) *format = known.format;
    if (extent) *extent = known.extent;
    if (flags) *flags = known.flags;
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return call([&] { out(format) = array_at(array).format; });
}

FERRY_NOW_OR_IN_STREAM(cudaMemcpy2DToArray,
                       copy_rows(array_at(to).box({x, y, 0}, {width, height, 1}), flat(from, pitch),
                                 {width, height, 1}, to_array(kind), when),
                       cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                       size_t width, size_t height, cudaMemcpyKind kind)
FERRY_NOW_OR_IN_STREAM(cudaMemcpy2DFromArray,
                       copy_rows(flat(to, pitch), array_at(from).box({x, y, 0}, {width, height, 1}),
                                 {width, height, 1}, from_array(kind), when),
                       void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                       size_t width, size_t height, cudaMemcpyKind kind)
FERRY_NOW_OR_IN_STREAM(cudaMemcpyToArray,
                       copy(run_in(to, x, y, bytes), flat(from), {bytes, 1, 1}, to_array(kind),
                            when),
                       cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                       cudaMemcpyKind kind)
FERRY_NOW_OR_IN_STREAM(cudaMemcpyFromArray,
                       copy(flat(to), run_in(from, x, y, bytes), {bytes, 1, 1}, from_array(kind),
                            when),
                       void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                       cudaMemcpyKind kind)

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, cudaMemcpyKind kind) {
  const When when{"cudaMemcpy2DArrayToArray"};
  const cudaExtent region{width, height, 1};
  return call_copy(when, [&] {
    copy(array_at(to).box({to_x, to_y, 0}, region), array_at(from).box({from_x, from_y, 0}, region),
         region, to_array(from_array(kind)), when);
  });
}
