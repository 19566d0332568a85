// Python's paths and tables as data files.
#pragma once

#include "participant/data/data_file.hpp"
#include "python/native/bindings.hpp"

namespace hanse::python {

/// Takes a path, or whatever hanse._tables.as_table() takes. It needs the interpreter's lock, but the result can be
/// copied, read and destroyed without it. `name` stands for a table in messages.
DataFile data_file_of(const py::handle& data, std::string_view name = "data");

/// Likewise, into a file that already has its format and mapping.
void place_rows(DataFile& file, const py::handle& data);

/// Has Parquet read by pyarrow, which is imported with the first such file.
void read_parquet_with_pyarrow();

}  // namespace hanse::python
