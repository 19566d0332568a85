#include "common/base/error.hpp"
#include "python/native/bindings.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace hanse::python;
  module.attr("version") = HANSE_VERSION;
  py::register_exception<hanse::Error>(module, "Error", PyExc_ValueError);
  bind_command(module);
}
