#include "bindings/dlpack.hpp"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "core/number_types.hpp"
#include "runtime/allocation.hpp"

namespace ferry::python::dlpack {
namespace {

using Tensor = nb::dlpack::dltensor;
using Code = nb::dlpack::dtype_code;

struct Version {
  std::uint32_t major;
  std::uint32_t minor;
};

/// DLManagedTensorVersioned. The older DLManagedTensor starts with its tensor.
struct VersionedTensor {
  Version version;
  void* context;
  void (*deleter)(VersionedTensor*);
  std::uint64_t flags;
  Tensor tensor;
};

constexpr std::uint64_t read_only_flag = 1;
constexpr int cuda_legacy_stream = 1;

bool is_hosts(int device_type) {
  return device_type == nb::device::cpu::value || device_type == nb::device::cuda_host::value;
}

bool is_cudas(int device_type) {
  return device_type == nb::device::cuda::value || device_type == nb::device::cuda_managed::value;
}

nb::dlpack::dtype dtype_of(NumberType type) {
  const NumberFormat& format = format_of(type);
  const Code code = type == NumberType::boolean    ? Code::Bool
                    : type == NumberType::bfloat16 ? Code::Bfloat
                    : format.parts == 2            ? Code::Complex
                    : !format.is_integer()         ? Code::Float
                    : format.is_signed             ? Code::Int
                                                   : Code::UInt;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(format.bytes * 8), 1};
}

DataType type_of(nb::dlpack::dtype dtype) {
  static const auto known = [] {
    std::array<nb::dlpack::dtype, static_cast<std::size_t>(NumberType::complex128) + 1> all;
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = dtype_of(static_cast<NumberType>(i));
    return all;
  }();
  if (const auto* const found = std::ranges::find(known, dtype); found != known.end())
    return DataType::of(static_cast<NumberType>(found - known.begin()));
  const std::size_t bits = std::size_t{dtype.bits} * dtype.lanes;
  if (bits == 0 || bits % 8 != 0) refuse(fmt::format("its elements have {} bits", bits));
  return {{}, bits / 8};
}

Array array_of(const Tensor& tensor) {
  const int device_type = tensor.device.device_type;
  if (!is_hosts(device_type) && !is_cudas(device_type))
    refuse("it is neither in the host's memory nor on a CUDA device");
  Array array{.type = type_of(tensor.dtype),
              .shape = std::span(tensor.shape, static_cast<std::size_t>(tensor.ndim)),
              .data = static_cast<std::byte*>(tensor.data) + tensor.byte_offset,
              .cuda_ordinal = is_cudas(device_type) ? tensor.device.device_id : -1};
  if (array.size() == 0) return array;
  if (!tensor.data) refuse("it has no memory of its own");
  std::int64_t step = 1;
  for (int axis = tensor.ndim - 1; tensor.strides && axis >= 0; step *= tensor.shape[axis--])
    array.is_contiguous &= tensor.shape[axis] == 1 || tensor.strides[axis] == step;
  return array;
}

/// PyTorch can leave a conjugation or a negation for later, and its quick way does not say so. Only
/// a complex tensor, or a part of one element of that, can also be contiguous.
void refuse_pending_sign(nb::handle object, const Array& array) {
  if (!array.type.number || (format_of(*array.type.number).parts != 2 && array.size() != 1)) return;
  for (const char* const question : {"is_conj", "is_neg"}) {
    if (nb::hasattr(object, question) && nb::cast<bool>(object.attr(question)()))
      refuse("its memory does not hold its values yet", "Call resolve_conj().resolve_neg() first.");
  }
}

}  // namespace

nb::handle on_simulated_write;

struct ExchangeApi {
  Version version;
  const ExchangeApi* older;
  void* allocate;
  void* managed_from_object;
  void* managed_to_object;
  int (*tensor_from_object)(void* object, Tensor* tensor);
  int (*current_stream)(std::int32_t device_type, std::int32_t device, void** stream);
};

const ExchangeApi* exchange_api_of(nb::handle type) {
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  constexpr const char* name = "dlpack_exchange_api";
  if (PyCapsule_IsValid(capsule.ptr(), name) == 0) return nullptr;
  const auto* api = static_cast<const ExchangeApi*>(PyCapsule_GetPointer(capsule.ptr(), name));
  while (api && api->version.major != 1) api = api->older;
  return api && api->tensor_from_object ? api : nullptr;
}

Array import_through(const ExchangeApi& api, nb::handle object) {
  Tensor tensor;
  if (api.tensor_from_object(object.ptr(), &tensor) != 0) throw nb::python_error();
  Array array = array_of(tensor);
  refuse_pending_sign(object, array);
  if (array.cuda_ordinal >= 0 && on_simulated_write) {
    array.cuda_ordinal = -1;
    array.simulated = object;
  }
  array.stream = {[](const void* library, int ordinal) {
                    void* stream = nullptr;
                    if (static_cast<const ExchangeApi*>(library)->current_stream(
                            nb::device::cuda::value, ordinal, &stream) != 0)
                      throw nb::python_error();
                    return stream;
                  },
                  &api};
  return array;
}

Array import_capsule(nb::handle object) {
  nb::dict options;
  if (is_cudas(nb::cast<int>(nb::int_(object.attr("__dlpack_device__")()[0]))))
    options["stream"] = cuda_legacy_stream;
  // PyTorch exports nothing that is part of a gradient's graph.
  const nb::object exporter =
      nb::hasattr(object, "requires_grad") ? object.attr("detach")() : nb::borrow(object);
  nb::object capsule;
  try {
    capsule = exporter.attr("__dlpack__")(nb::arg("max_version") = nb::make_tuple(1, 0), **options);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
    capsule = exporter.attr("__dlpack__")(**options);
  }
  // The capsule keeps its name, and so frees the tensor when it goes.
  const bool is_versioned = PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0;
  void* const managed =
      PyCapsule_GetPointer(capsule.ptr(), is_versioned ? "dltensor_versioned" : "dltensor");
  if (!managed) throw nb::python_error();
  const auto* const versioned = static_cast<const VersionedTensor*>(managed);
  Array array = array_of(is_versioned ? versioned->tensor : *static_cast<const Tensor*>(managed));
  array.is_writable = !is_versioned || (versioned->flags & read_only_flag) == 0;
  array.hides_its_stream = array.cuda_ordinal >= 0;
  array.capsule = std::move(capsule);
  return array;
}

nb::object export_buffer(const BufferState& buffer, nb::handle owner) {
  const int ordinal = buffer.device->cuda_ordinal;
  if (!buffer.type.number || (ordinal < 0 && buffer.device->device.info().backend != "cpu"))
    throw nb::buffer_error("only numbers on cpu or on a CUDA device can be shared: download() it");
  const backend::Span span = detail::span_of(buffer.region);
  std::byte* const data =
      span.memory ? static_cast<std::byte*>(span.memory->native()) + span.offset : nullptr;
  buffer.region.allocation->is_known_outside = true;
  return nb::cast(nb::ndarray<nb::array_api>(
      data, buffer.shape.size(), buffer.shape.data(), owner, nullptr, dtype_of(*buffer.type.number),
      ordinal < 0 ? nb::device::cpu::value : nb::device::cuda::value, std::max(ordinal, 0)));
}

}  // namespace ferry::python::dlpack
