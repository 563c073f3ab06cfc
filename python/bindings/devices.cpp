#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <ferry/measure.hpp>

#include "bindings/call.hpp"
#include "bindings/dlpack.hpp"
#include "core/fail.hpp"
#include "core/unicode.hpp"

namespace ferry::python {
namespace {

using Extents = std::vector<std::int64_t>;

nb::dict describe_device(const DeviceInfo& info) {
  constexpr std::array kinds{"cpu", "gpu", "accelerator"};
  constexpr std::array languages{"none", "cuda", "opencl"};
  nb::dict fields;
  fields["id"] = info.id;
  fields["backend"] = info.backend;
  fields["name"] = printable(info.name);
  fields["driver"] = printable(info.driver);
  fields["kind"] = kinds.at(static_cast<std::size_t>(info.kind));
  fields["language"] = languages.at(static_cast<std::size_t>(info.language));
  fields["simulated"] = info.simulated;
  fields["compute_units"] = info.compute_units;
  fields["memory_bytes"] = info.memory_bytes;
  fields["max_block_threads"] = info.max_block_threads;
  fields["max_shared_bytes"] = info.max_shared_bytes;
  fields["has_double"] = info.has_double;
  return fields;
}

std::vector<nb::dict> describe_devices() {
  std::vector<nb::dict> all;
  for (const DeviceInfo& info : unlocked(list_devices).devices)
    all.push_back(describe_device(info));
  return all;
}

void wait_for_device(OpenDevice& device) {
  Call::make(device, [&](const Call& call) {
    call.wait(device.cuda_ordinal < 0 ? device.default_queue : device.queue_on(nullptr));
    device.device.wait();
  });
}

std::vector<std::pair<double, double>> measure_functions(OpenDevice& device,
                                                         const std::vector<nb::callable>& functions,
                                                         std::size_t samples, std::size_t runs,
                                                         std::uintptr_t stream) {
  std::vector<Work> contenders;
  for (const nb::callable& function : functions) {
    contenders.emplace_back([&](std::size_t) {
      const nb::gil_scoped_acquire locked;
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      function();
    });
  }
  const std::vector<Timing> timings = unlocked([&] {
    const Queue& queue = device.cuda_ordinal < 0 ? device.default_queue
                                                 : device.queue_on(std::bit_cast<void*>(stream));
    return measure(queue, contenders, {samples, runs});
  });
  std::vector<std::pair<double, double>> pairs(timings.size());
  std::ranges::transform(timings, pairs.begin(),
                         [](const Timing& each) { return std::pair(each.seconds, each.spread); });
  return pairs;
}

void allocate_buffer(BufferState* self, OpenDevice& device, const Extents& extents,
                     nb::handle dtype) {
  const DataType type = DataType::of_numpy(dtype);
  const Shape shape = extents;
  detail::Region region = unlocked(
      [&] { return detail::allocate(device.device, element_count(shape), type.on_device()); });
  new (self) BufferState{&device, std::move(region), type, shape};
}

/// Some of another's bytes, with a shape and a type of their own.
void view_buffer(BufferState* self, const BufferState& whole, std::size_t first_byte,
                 const Extents& extents, nb::handle dtype) {
  const DataType type = DataType::of_numpy(dtype);
  const Shape shape = extents;
  const detail::Region bytes =
      detail::slice(detail::reinterpret(whole.region, detail::element_type_of<std::uint8_t>(), 1),
                    first_byte, element_count(shape) * type.bytes);
  new (self)
      BufferState{whole.device, detail::reinterpret(bytes, type.on_device(), 1), type, shape};
}

nb::tuple describe_array(nb::handle object) {
  const Array array = Array::of(object);
  const nb::object name = array.type.number ? nb::cast(to_string(array.type)) : nb::none();
  return nb::make_tuple(nb::tuple(nb::cast(std::vector(array.shape.begin(), array.shape.end()))),
                        name, array.type.bytes, array.place(), array.is_contiguous);
}

}  // namespace

void bind_devices(nb::module_& module) {
  module.def("list_devices", describe_devices);
  module.def(
      "open_device",
      [](const std::string& id) { return unlocked([&] { return &OpenDevice::open(id); }); },
      nb::rv_policy::reference);
  nb::class_<OpenDevice>(module, "Device")
      .def("describe", [](const OpenDevice& self) { return describe_device(self.device.info()); })
      .def("wait", wait_for_device)
      .def("measure", measure_functions);

  nb::class_<BufferState>(module, "Buffer")
      .def("__init__", allocate_buffer)
      .def("__init__", view_buffer)
      .def("_export", [](nb::handle self) {
        return dlpack::export_buffer(nb::cast<const BufferState&>(self), self);
      });
  module.def("describe", describe_array, nb::arg().none());
}

}  // namespace ferry::python
