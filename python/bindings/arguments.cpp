#include "bindings/arguments.hpp"

#include <nanobind/stl/string.h>

#include <array>

#include "bindings/call.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "runtime/kernel.hpp"
#include "runtime/kernel_source.hpp"

namespace ferry::python {
namespace {

using backend::Parameter;
using comparison::Value;
using launch::Lanes;

std::string shown(nb::handle object) { return nb::cast<std::string>(nb::repr(object)); }

/// Nothing if it is no integer, or needs more than 64 bits.
std::optional<long double> read_integer(nb::handle object) {
  const nb::object index =
      nb::steal(PyIndex_Check(object.ptr()) ? PyNumber_Index(object.ptr()) : nullptr);
  PyErr_Clear();
  if (!index) return {};
  if (std::int64_t number = 0; nb::try_cast(index, number)) return number;
  if (std::uint64_t number = 0; nb::try_cast(index, number)) return number;
  return {};
}

/// Python's numbers and NumPy's, and arrays with no axes.
std::optional<Value> read_number(nb::handle object) {
  if (PyFloat_Check(object.ptr())) return PyFloat_AsDouble(object.ptr());
  if (!PyLong_Check(object.ptr()) && nb::cast<int>(nb::getattr(object, "ndim", nb::int_(0))) != 0)
    return {};
  if (const std::optional<long double> integer = read_integer(object)) return *integer;
  const Py_complex number = PyComplex_AsCComplex(object.ptr());
  if (!PyErr_Occurred()) return Value(number.real, number.imag);
  PyErr_Clear();
  return {};
}

void store_number(NumberType type, nb::handle object, char* to) {
  // By far the most common, and the long doubles below are slow.
  if (std::int32_t count = 0; type == NumberType::int32 && nb::try_cast(object, count, false)) {
    std::memcpy(to, &count, sizeof count);
    return;
  }
  const std::optional<Value> number = read_number(object);
  if (!number) refuse(fmt::format("it takes a number, and got {}", type_name_of(object)));
  if (!store_if_fits(type, *number, reinterpret_cast<std::byte*>(to)))
    refuse(fmt::format("{} does not fit in {}", shown(object), to_string(type)));
}

/// From NumPy's structured scalars, ctypes' structures, and bytes.
std::string bytes_of_struct(const Parameter& parameter, nb::handle object) {
  if (PyObject_CheckBuffer(object.ptr()) == 0)
    refuse(fmt::format("it takes a struct, and got {}", type_name_of(object)),
           "Pass an element of a structured array, a ctypes.Structure, or bytes.");
  const nb::bytes bytes(nb::steal(PyMemoryView_FromObject(object.ptr())));
  if (parameter.type.size != 0 && bytes.size() != parameter.type.size)
    refuse(
        fmt::format("it takes {}, and got {}", counted(parameter.type.size, "byte"), bytes.size()));
  return {bytes.c_str(), bytes.size()};
}

bool holds_its_numbers(const Parameter& parameter, const Lanes& lanes, NumberType given) {
  using enum NumberType;
  if (lanes.count == 2 && given == (lanes.type == float32 ? complex64 : complex128))
    return lanes.type == float32 || lanes.type == float64;
  return given == lanes.type || (given == uint8 && parameter.type_name == "char");
}

/// A struct is an element, a row, or some bytes.
bool holds_its_structs(std::size_t struct_bytes, const Array& array) {
  const std::size_t row = array.shape.empty() ? 1 : array.shape[array.shape.size() - 1];
  return array.type.bytes == struct_bytes || array.type.number == NumberType::uint8 ||
         (array.type.number && array.shape.size() > 1 && row * array.type.bytes == struct_bytes);
}

std::size_t read_size(const char* keyword, nb::handle object) {
  std::size_t size = 0;
  if (PyIndex_Check(object.ptr()) == 0 || !nb::try_cast(object, size))
    refuse(fmt::format("{} takes whole numbers that are not negative, and got {}", keyword,
                       shown(object)));
  return size;
}

Dim3 read_dim(const char* keyword, nb::handle object) {
  if (!PyTuple_Check(object.ptr()) && !PyList_Check(object.ptr()))
    return read_size(keyword, object);
  std::array<std::size_t, 3> sides{1, 1, 1};
  const std::size_t count = nb::len(object);
  if (count == 0 || count > sides.size())
    refuse(fmt::format("{} takes one to three numbers, for x, y and z, and got {}", keyword,
                       shown(object)));
  for (std::size_t axis = 0; const nb::handle side : object)
    sides.at(axis++) = read_size(keyword, side);
  return {sides[0], sides[1], sides[2]};
}

}  // namespace

KernelState::KernelState(OpenDevice& on, launch::NamedKernel kernel)
    : device(&on),
      named(std::move(kernel)),
      lanes(named.signature.parameters.begin(), named.signature.parameters.end()) {}

void require_count(const KernelState& kernel, std::size_t arguments) {
  if (arguments == kernel.lanes.size()) return;
  refuse(fmt::format("{} takes {}, and got {}", to_string(kernel.named.signature),
                     counted(kernel.lanes.size(), "argument"), arguments));
}

std::string value_for(const Parameter& parameter, const Lanes& lanes, nb::handle argument) {
  if (lanes.is_opaque) return bytes_of_struct(parameter, argument);
  std::string bytes(parameter.type.size, '\0');
  if (lanes.count == 1) return store_number(lanes.type, argument, bytes.data()), bytes;
  // In OpenCL C, a vector of three has room for four.
  const std::size_t count = parameter.type_name.ends_with('3') ? 3 : lanes.count;
  if (PySequence_Check(argument.ptr()) == 0 || nb::len(argument) != count)
    refuse(fmt::format("it takes {} numbers, and got {}", count, shown(argument)));
  for (std::size_t lane = 0; lane < count; ++lane)
    store_number(lanes.type, argument[lane], &bytes[lane * format_of(lanes.type).bytes]);
  return bytes;
}

detail::ElementType elements_for(const Parameter& parameter, const Lanes& lanes,
                                 const Array& array) {
  const std::size_t bytes = parameter.type.size;
  if (bytes == 0) return detail::element_type_of<std::uint8_t>();
  if (lanes.is_opaque && !holds_its_structs(bytes, array))
    refuse(fmt::format("it takes structs of {}, and got {}", counted(bytes, "byte"),
                       to_string(array.type)),
           "Pass an array whose elements or rows have that size, or one of uint8.");
  if (!lanes.is_opaque &&
      !(array.type.number && holds_its_numbers(parameter, lanes, *array.type.number)))
    refuse(
        fmt::format("it takes {}, and got {}", ferry::to_string(lanes.type), to_string(array.type)),
        "Convert the array. To pass the same bytes anyway, use its view().");
  if (array.bytes() % bytes != 0)
    refuse(fmt::format("{} of {} are not a whole number of {}", counted(array.size(), "element"),
                       to_string(array.type), parameter.type_name));
  return parameter.type;
}

void require_same_members(const KernelState& kernel, std::size_t position, nb::handle argument,
                          const Array* array) {
  const Parameter& parameter = kernel.named.signature.parameters[position];
  if (!kernel.lanes[position].is_opaque || parameter.type.size == 0) return;
  static const nb::handle marked_bytes =
      nb::object(nb::module_::import_("ferry._structs").attr("marked_bytes")).release();
  const nb::bytes marked(marked_bytes(
      array && array->type.number ? nb::cast(to_string(array->type)) : nb::borrow(argument),
      parameter.type.size, detail::mark_value));
  if (marked.size() == 0) return;
  const std::string_view bytes(marked.c_str(), marked.size());
  try {
    unlocked([&] {
      detail::DeviceState& device = *detail::Access::state(kernel.device->device);
      device.attempt([&] {
        detail::Access::state(kernel.named.kernel)
            ->source->require_agreement(device.backend(), parameter, bytes);
      });
    });
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::bad_argument) throw;
    refuse(error.details().problem,
           "Give the dtype the kernel's members in the same order, with align=True. To pass the "
           "same bytes anyway, use view(np.uint8) or bytes().");
  }
}

std::size_t shared_count_of(nb::handle argument) {
  if (!nb::isinstance<SharedCount>(argument))
    refuse(fmt::format("it takes ferry.shared(count), and got {}", type_name_of(argument)));
  return nb::cast<const SharedCount&>(argument).count;
}

Grid grid_of(const KernelState& kernel, nb::handle grid, nb::handle threads, nb::handle block,
             nb::handle shared) {
  const std::string& name = kernel.named.signature.name;
  if (grid.is_none() == threads.is_none())
    refuse(name + ": a launch needs either grid or threads",
           "grid counts blocks, as in <<<grid, block>>>. threads is rounded up to whole blocks.");
  if (!grid.is_none() && block.is_none())
    refuse(name + ": grid counts blocks, whose size is not given", "Add block=256, say.");
  if (shared.is_none() && kernel.named.has_dynamic_array)
    refuse(name + " has an extern __shared__ array, whose size is not given", "Add shared=BYTES.");
  const std::size_t shared_bytes = shared.is_none() ? 0 : read_size("shared", shared);
  if (!grid.is_none())
    return Grid::of(read_dim("grid", grid), read_dim("block", block))
        .with_shared_bytes(shared_bytes);
  const Dim3 extent = read_dim("threads", threads);
  const Grid covering =
      Grid::covering(extent.x, extent.y, extent.z).with_shared_bytes(shared_bytes);
  if (block.is_none()) return covering;
  const Dim3 sides = read_dim("block", block);
  return covering.with_block(sides.x, sides.y, sides.z);
}

}  // namespace ferry::python
