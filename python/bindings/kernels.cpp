#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings/arguments.hpp"
#include "bindings/operands.hpp"
#include "core/fail.hpp"
#include "core/unicode.hpp"
#include "runtime/kernel.hpp"
#include "runtime/kernel_source.hpp"

namespace ferry::python {
namespace {

using detail::Access;
using detail::Argument;
using Strings = std::vector<std::string>;

/// What ferry.Program has.
struct ProgramState {
  OpenDevice* device;
  Program program;
};

/// With no `text`, `name` is a file's path.
ProgramState compile_program(OpenDevice& device, const std::optional<nb::bytes>& text,
                             const std::string& name, const Strings& include_dirs,
                             const Strings& defines, const Strings& flags,
                             const Strings& instances) {
  const std::string_view source = text ? std::string_view(text->c_str(), text->size()) : "";
  return unlocked([&] {
    const source::Unit unit = text ? source::Unit(source, name, {}, include_dirs, defines)
                                   : source::Unit::from_file(name, include_dirs, defines);
    const CompileOptions options{include_dirs, defines, flags, instances, name};
    return ProgramState{&device,
                        launch::compile_device_code(device.device, unit, "", options).first};
  });
}

void find_kernel(KernelState* self, const ProgramState& program, const std::string& name) {
  std::construct_at(self, *program.device, unlocked([&] {
                      return launch::name_parameters(program.device->device,
                                                     program.program.kernel(name));
                    }));
}

/// `keywords` is a dict, or null.
Grid grid_from(const KernelState& kernel, PyObject* keywords) {
  static const std::array names{
      PyUnicode_InternFromString("grid"), PyUnicode_InternFromString("threads"),
      PyUnicode_InternFromString("block"), PyUnicode_InternFromString("shared")};
  std::array<nb::handle, names.size()> values{Py_None, Py_None, Py_None, Py_None};
  PyObject* name = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t at = 0; keywords && PyDict_Next(keywords, &at, &name, &value) != 0;) {
    const auto* found = std::ranges::find(names, name);
    if (found == names.end())
      found = std::ranges::find(names, 0,
                                [&](PyObject* each) { return PyUnicode_Compare(each, name); });
    if (found == names.end())
      refuse(fmt::format("a launch takes grid, threads, block and shared, and got {}",
                         nb::str(name).c_str()),
             "The kernel's own arguments go in their order, with no names.");
    values.at(static_cast<std::size_t>(found - names.begin())) = value;
  }
  return grid_of(kernel, values[0], values[1], values[2], values[3]);
}

void launch_kernel(const KernelState& kernel, const nb::tuple& given, PyObject* keywords) {
  using Role = backend::Parameter::Role;
  const std::size_t count = given.size();
  require_count(kernel, count);
  const Grid geometry = grid_from(kernel, keywords);
  Operands operands(*kernel.device, count, Operands::For::launch);
  std::vector<std::string> values(count);
  std::vector<Argument> arguments(count, {.kind = Argument::Kind::null});
  for (std::size_t i = 0; i < count; ++i) {
    const backend::Parameter& parameter = kernel.named.signature.parameters[i];
    const nb::handle object = PyTuple_GetItem(given.ptr(), static_cast<Py_ssize_t>(i));
    with_argument_named(kernel, i, [&] {
      if (parameter.role == Role::value) {
        values[i] = value_for(parameter, kernel.lanes[i], object);
        require_same_members(kernel, i, object);
        arguments[i] = {
            Argument::Kind::value, {parameter.type.kind, values[i].size()}, values[i].data()};
      } else if (parameter.role == Role::shared) {
        arguments[i] = {.kind = Argument::Kind::shared,
                        .type = parameter.type,
                        .shared_count = shared_count_of(object)};
      } else if (!object.is_none()) {
        Array array = Array::of(
            object, kernel.lanes[i].is_opaque ? Array::Detail::shape : Array::Detail::size);
        const detail::ElementType type = elements_for(parameter, kernel.lanes[i], array);
        require_same_members(kernel, i, object, &array);
        const Use use = parameter.is_const ? Use::read : Use::update;
        require_usable(*kernel.device, array, use);
        arguments[i] = {.kind = Argument::Kind::buffer,
                        .type = type,
                        .region = &operands.add(std::move(array), type, use)};
      }
    });
  }
  operands.run([&](const Queue& queue) {
    detail::DeviceState& device = *Access::state(kernel.device->device);
    device.attempt([&] {
      detail::launch(device, device.queue(&queue), *Access::state(kernel.named.kernel), geometry,
                     arguments);
    });
  });
}

/// A launch has to cost no more than any other library's does, so this is the type's own slot. As a
/// method, it would have its arguments packed twice more.
PyObject* call_kernel(PyObject* self, PyObject* arguments, PyObject* keywords) noexcept {
  try {
    launch_kernel(nb::cast<const KernelState&>(nb::handle(self)), nb::borrow<nb::tuple>(arguments),
                  keywords);
    return nb::none().release().ptr();
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const Error&) {
    translate_error(std::current_exception(), nullptr);
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

Strings names_of_parameters(const KernelState& kernel) {
  Strings names;
  for (const backend::Parameter& parameter : kernel.named.signature.parameters)
    names.push_back(parameter.name);
  return names;
}

}  // namespace

void bind_kernels(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<SharedCount>(module, "SharedCount").def(nb::init<std::size_t>());

  nb::class_<ProgramState>(module, "Program")
      .def_prop_ro("kernel_names",
                   [](const ProgramState& self) { return self.program.kernel_names(); })
      .def_prop_ro("log", [](const ProgramState& self) { return printable(self.program.log()); })
      .def_prop_ro("from_cache",
                   [](const ProgramState& self) { return self.program.from_cache(); });
  module.def("compile", compile_program, "device"_a, "text"_a.none(), "name"_a, "include_dirs"_a,
             "defines"_a, "flags"_a, "instances"_a);

  static const std::array slots{PyType_Slot{Py_tp_call, reinterpret_cast<void*>(call_kernel)},
                                PyType_Slot{}};
  nb::class_<KernelState>(module, "Kernel", nb::type_slots(slots.data()))
      .def("__init__", find_kernel)
      .def_prop_ro("name", [](const KernelState& self) { return self.named.signature.name; })
      .def_prop_ro("signature",
                   [](const KernelState& self) { return to_string(self.named.signature); })
      .def_prop_ro("parameter_names", names_of_parameters)
      .def_prop_ro("max_block_threads",
                   [](const KernelState& self) { return self.named.kernel.max_block_threads(); })
      .def_prop_ro("_source", [](const KernelState& self) {
        return printable(Access::state(self.named.kernel)->source->unit().text());
      });
}

}  // namespace ferry::python
