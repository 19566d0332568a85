// Each function adds one file's part of the module hanse._core.
#pragma once

#include <pybind11/pybind11.h>

namespace hanse::python {

namespace py = pybind11;

void bind_command(py::module_& module);
void bind_model(py::module_& module);
void bind_training(py::module_& module);
void bind_transactions(py::module_& module);
void bind_pilot(py::module_& module);
void bind_spark(py::module_& module);

}  // namespace hanse::python
