#include "python/native/tables.hpp"

#include <pybind11/stl/filesystem.h>

#include "common/base/error.hpp"
#include "participant/data/arrow/abi.hpp"
#include "participant/data/parquet.hpp"

namespace hanse::python {
namespace {

py::object tables_function(const char* name) { return py::module_::import("hanse._tables").attr(name); }

/// Readers expect an Error, and hold no lock with which to look at one of Python's.
void open_stream(const std::filesystem::path& name, const std::function<py::object()>& table, ArrowArrayStream* out) {
  const py::gil_scoped_acquire lock;
  try {
    const py::capsule capsule = table().attr("__arrow_c_stream__")();
    *out = std::exchange(*capsule.get_pointer<ArrowArrayStream>(), {});
  } catch (const py::error_already_set& error) {
    fail("cannot read {}: {}", name.string(), std::string(py::str(error.value())));
  }
}

std::shared_ptr<py::object> shared_between_threads(py::object object) {
  const auto release = [](py::object* held) {
    if (Py_IsInitialized() == 0) return;  // An interrupted call can outlive the interpreter.
    const py::gil_scoped_acquire lock;
    delete held;
  };
  return {new py::object(std::move(object)), release};
}

}  // namespace

DataFile data_file_of(const py::handle& data, std::string_view name) {
  if (py::isinstance<py::str>(data) || py::hasattr(data, "__fspath__")) return {data.cast<std::filesystem::path>()};
  DataFile file{.path = name};
  file.stream = [table = shared_between_threads(tables_function("as_table")(data)), path = file.path](auto* out) {
    open_stream(path, [&] { return *table; }, out);
  };
  return file;
}

void place_rows(DataFile& file, const py::handle& data) {
  DataFile rows = data_file_of(data);
  file.path = std::move(rows.path);
  file.stream = std::move(rows.stream);
}

void read_parquet_with_pyarrow() {
  set_parquet_opener([](const std::filesystem::path& path, ArrowArrayStream* out) {
    open_stream(path, [&] { return tables_function("open_parquet")(path); }, out);
  });
}

}  // namespace hanse::python
