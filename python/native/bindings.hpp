// Each function adds one file's part of the module hanse._core.
#pragma once

#include <pybind11/pybind11.h>

namespace hanse::python {

namespace py = pybind11;

void bind_command(py::module_& module);

}  // namespace hanse::python
