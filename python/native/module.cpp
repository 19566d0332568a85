#include "common/base/error.hpp"
#include "python/native/bindings.hpp"
#include "python/native/tables.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace hanse::python;
  module.attr("version") = HANSE_VERSION;
  py::register_exception<hanse::Error>(module, "Error", PyExc_ValueError);
  read_parquet_with_pyarrow();
  bind_command(module);
  bind_model(module);
  bind_training(module);
  bind_transactions(module);
  bind_pilot(module);
  bind_spark(module);
}
