// Ferry's operations behind a C interface, through which the Python benchmarks run them on
// PyTorch's tensors. Each queues `runs` calls on Ferry's own stream, and returns null or what went
// wrong.
#include <cstdint>
#include <ferry/ferry.hpp>
#include <span>
#include <string>

#include "permute_suite.hpp"

namespace {

struct Request {
  void* out;
  const void* in;
  std::size_t rank;
  const std::int64_t* shape;
  std::size_t axis_count;
  const std::int64_t* axes;
  std::size_t runs;
};

template <class Out, class In>
const char* repeat(const Request& request, std::size_t shrinks_by, auto operation) try {
  static const auto* const device = new ferry::Device(ferry::Device::open("cuda:0"));
  const ferry::Shape shape = std::span(request.shape, request.rank);
  const ferry::Axes axes = std::span(request.axes, request.axis_count);
  const std::size_t count = element_count(shape);
  const auto out = ferry::cuda::borrow(*device, static_cast<Out*>(request.out), count / shrinks_by);
  const auto in = ferry::cuda::borrow(*device, static_cast<const In*>(request.in), count);
  for (std::size_t run = 0; run < request.runs; ++run) operation(out, in, shape, axes);
  return nullptr;
} catch (const ferry::Error& error) {
  static std::string message;
  return (message = error.what()).c_str();
}

/// `name` is "u8", "f16", "bf16" or "f32".
const char* with_type(std::string_view name, auto visit) {
  if (name == "u8") return visit(std::uint8_t{});
  if (name == "f16") return visit(ferry::Half{});
  return name == "bf16" ? visit(ferry::BFloat16{}) : visit(float{});
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

/// A line for each case: "f32 8192 x 8192 to 1,0".
const char* peers_suite() {
  static std::string lines;
  lines.clear();
  for (const peers::PermuteCase& each : peers::permute_suite()) lines += each.title() + "\n";
  return lines.c_str();
}

/// Of bytes.
const char* peers_permute(const Request* request) {
  return repeat<std::uint8_t, std::uint8_t>(*request, 1,
                                            [](auto&... all) { ferry::permute(all...); });
}

const char* peers_convert(const Request* request, const char* to, const char* from, double scale,
                          double offset) {
  const ferry::Convert how{.scale = scale, .offset = offset};
  return with_type(to, [&]<class Out>(Out) {
    return with_type(from, [&]<class In>(In) {
      return repeat<Out, In>(*request, 1, [&](auto&... all) { ferry::permute(all..., how); });
    });
  });
}

/// Into floats.
const char* peers_sum(const Request* request, const char* from) {
  std::size_t terms = 1;
  for (const std::int64_t axis : std::span(request->axes, request->axis_count))
    terms *= ferry::Size(request->shape[axis]);
  return with_type(from, [&]<class In>(In) {
    return repeat<float, In>(*request, terms,
                             [](auto&... all) { ferry::reduce(all..., ferry::Reduction::sum); });
  });
}
}
#pragma GCC visibility pop
