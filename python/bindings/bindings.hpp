#pragma once

#include <nanobind/nanobind.h>

// The module ferry._core. What users call, with its documentation, is in ../ferry.
namespace ferry::python {

namespace nb = nanobind;

void bind_devices(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_operations(nb::module_& module);
void bind_comparison(nb::module_& module);
void bind_trials(nb::module_& module);
void bind_extensions(nb::module_& module);

}  // namespace ferry::python
