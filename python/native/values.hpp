// How plain values cross between Python and C++.
#pragma once

#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "python/native/bindings.hpp"

namespace hanse::python {

using Path = std::filesystem::path;

/// Users' text need not be UTF-8, and a summary must not fail for it.
inline py::str text_of(std::string_view bytes) {
  return py::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "replace");
}

/// For numpy.frombuffer().
template <class T>
py::bytearray buffer_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

}  // namespace hanse::python
