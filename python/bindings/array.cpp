#include "bindings/array.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <unordered_map>

#include "bindings/dlpack.hpp"
#include "core/fail.hpp"
#include "core/number_types.hpp"

namespace ferry::python {
namespace {

/// An attribute's name that is made only once. A launch reads several for each array.
nb::handle interned(const char* name) { return PyUnicode_InternFromString(name); }

/// How the arrays of one Python type are read.
struct Library {
  enum class Kind { none, buffer, numpy, cupy, exchange, dlpack, jax };

  Kind kind;
  const dlpack::ExchangeApi* api = nullptr;
};

bool is_subclass(nb::handle type, const char* module, const char* name) {
  const nb::handle loaded = PyDict_GetItemString(PyImport_GetModuleDict(), module);
  return loaded && PyObject_IsSubclass(type.ptr(), nb::getattr(loaded, name).ptr()) == 1;
}

Library find_library(nb::handle object) {
  using enum Library::Kind;
  const nb::handle type = object.type();
  if (nb::isinstance<BufferState>(object)) return {buffer};
  if (is_subclass(type, "numpy", "ndarray")) return {numpy};
  if (is_subclass(type, "cupy", "ndarray")) return {cupy};
  if (const dlpack::ExchangeApi* const api = dlpack::exchange_api_of(type)) return {exchange, api};
  if (!nb::hasattr(type, "__dlpack__")) return {none};
  return {nb::cast<std::string_view>(type.attr("__module__")).starts_with("jax") ? jax : dlpack};
}

Library library_of(nb::handle object) {
  static auto& known = *new std::unordered_map<const PyObject*, Library>;
  const nb::handle type = object.type();
  if (const auto found = known.find(type.ptr()); found != known.end()) return found->second;
  const Library library = find_library(object);
  return known[type.inc_ref().ptr()] = library;
}

/// What NumPy's arrays and CuPy's have in common.
Array describe_ndarray(nb::handle object, Array::Detail detail) {
  static const nb::handle size = interned("size");
  static const nb::handle dtype = interned("dtype");
  static const nb::handle shape = interned("shape");
  Array array{.type = DataType::of_numpy(object.attr(dtype))};
  if (detail == Array::Detail::size) {
    array.shape.push_back(nb::cast<std::size_t>(object.attr(size)));
    return array;
  }
  for (const nb::handle extent : nb::cast<nb::tuple>(object.attr(shape)))
    array.shape.push_back(nb::cast<std::size_t>(extent));
  return array;
}

std::byte* as_address(nb::handle number) {
  return static_cast<std::byte*>(PyLong_AsVoidPtr(number.ptr()));
}

/// NumPy's DLPack has neither structs nor bfloat16.
Array import_numpy(nb::handle object, Array::Detail detail) {
  Array array = describe_ndarray(object, detail);
  const nb::object interface = object.attr("__array_interface__");
  array.data = as_address(interface["data"][0]);
  array.is_writable = !nb::cast<bool>(interface["data"][1]);
  array.is_contiguous = interface["strides"].is_none();
  return array;
}

void* current_stream_of_cupy(const void*, int ordinal) {
  static const nb::handle getter =
      nb::object(nb::module_::import_("cupy.cuda").attr("get_current_stream")).release();
  static const nb::handle pointer = interned("ptr");
  return as_address(getter(ordinal).attr(pointer));
}

/// CuPy's DLPack asks the driver about each pointer, which costs as much as the launch.
Array import_cupy(nb::handle object, Array::Detail detail) {
  static const nb::handle data = interned("data");
  static const nb::handle pointer = interned("ptr");
  static const nb::handle device = interned("device_id");
  static const nb::handle is_contiguous = interned("_c_contiguous");
  Array array = describe_ndarray(object, detail);
  const nb::object memory = object.attr(data);
  array.data = as_address(memory.attr(pointer));
  array.cuda_ordinal = nb::cast<int>(memory.attr(device));
  array.is_contiguous = nb::cast<bool>(object.attr(is_contiguous));
  array.stream = {current_stream_of_cupy};
  return array;
}

DataType read_dtype(nb::handle dtype) {
  if (nb::cast<bool>(dtype.attr("hasobject"))) refuse("its elements are Python's objects");
  if (!nb::cast<bool>(dtype.attr("isnative")))
    refuse("its bytes are in the other order", "Convert it with astype(dtype.newbyteorder()).");
  const auto bytes = nb::cast<std::size_t>(dtype.attr("itemsize"));
  if (bytes == 0) refuse("its elements have no bytes");
  const auto name = nb::cast<std::string>(dtype.attr("name"));
  const std::optional<NumberType> number = type_named(name);
  return {number && to_string(*number) == name ? number : std::nullopt, bytes};
}

}  // namespace

DataType DataType::of(NumberType type) { return {type, format_of(type).bytes}; }

DataType DataType::of_numpy(nb::handle dtype) {
  // Nearly all arrays of one type of number share one object.
  constexpr std::size_t most_known = 64;
  static auto& known = *new std::unordered_map<const PyObject*, DataType>;
  if (const auto found = known.find(dtype.ptr()); found != known.end()) return found->second;
  const DataType type = read_dtype(dtype);
  if (type.number && known.size() < most_known) known[dtype.inc_ref().ptr()] = type;
  return type;
}

detail::ElementType DataType::on_device() const {
  if (number == NumberType::boolean) return detail::element_type_of<bool>();
  if (!number) return {detail::ElementType::Kind::structure, bytes};
  return visit_type(*number, []<class T>(T) { return detail::element_type_of<T>(); });
}

std::string to_string(const DataType& type) {
  return type.number ? ferry::to_string(*type.number) : fmt::format("{}-byte elements", type.bytes);
}

Array Array::of(nb::handle object, Detail detail) {
  const Library library = library_of(object);
  switch (library.kind) {
    case Library::Kind::buffer: {
      const auto& state = nb::cast<const BufferState&>(object);
      return {.type = state.type, .shape = state.shape, .buffer = &state};
    }
    case Library::Kind::numpy: return import_numpy(object, detail);
    case Library::Kind::cupy: return import_cupy(object, detail);
    case Library::Kind::exchange: return dlpack::import_through(*library.api, object);
    case Library::Kind::dlpack: return dlpack::import_capsule(object);
    case Library::Kind::jax: {
      Array array = dlpack::import_capsule(object);
      array.is_writable = false;  // JAX's arrays never change, though their capsules do not say so.
      return array;
    }
    case Library::Kind::none: break;
  }
  refuse(fmt::format("it takes an array, and got {}", type_name_of(object)),
         "Pass a ferry.Buffer, or an array of NumPy, PyTorch, CuPy or JAX.");
}

std::optional<std::string> Array::place() const {
  if (buffer) return buffer->device->device.id();
  return is_on_host() ? std::nullopt : std::optional(fmt::format("cuda:{}", cuda_ordinal));
}

NdArray Array::on_host() const {
  if (!is_on_host() || !is_contiguous) refuse("it takes a contiguous array in the host's memory");
  const std::shared_ptr<std::byte> unowned(std::shared_ptr<void>(), data);
  if (type.number) return {*type.number, shape, unowned};
  Shape with_bytes = shape;
  with_bytes.push_back(type.bytes);
  return {NumberType::uint8, with_bytes, unowned};
}

std::string type_name_of(nb::handle object) {
  return nb::cast<std::string>(object.type().attr("__name__"));
}

}  // namespace ferry::python
