#include <pybind11/stl.h>

#include "app/cli/main.hpp"
#include "python/native/bindings.hpp"

namespace hanse::python {

void bind_command(py::module_& module) {
  const auto run = [](const std::vector<std::string>& words) {
    std::vector<const char*> arguments(words.size());
    std::ranges::transform(words, arguments.begin(), &std::string::c_str);
    return cli::run(static_cast<int>(arguments.size()), arguments.data());
  };
  module.def("run_command", run, py::call_guard<py::gil_scoped_release>());
}

}  // namespace hanse::python
