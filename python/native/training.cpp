// Simulations and fits. Their settings come in a TOML file, under the names of the commands' flags.
#include "app/fit_settings.hpp"
#include "app/simulation/private_fit.hpp"
#include "app/simulation/sample.hpp"
#include "python/native/tables.hpp"
#include "python/native/values.hpp"
#include "python/native/watch.hpp"

namespace hanse::python {
namespace {

Simulation simulation_of(const py::object& data, const Path& settings) {
  Simulation simulation = read_simulation_file(settings);
  if (!data.is_none()) place_rows(simulation.data, data);
  return simulation;
}

py::tuple run_simulation(const py::object& data, const Path& settings, const py::object& progress) {
  const auto work = [simulation = simulation_of(data, settings)](const Checkpoint& checkpoint) {
    checkpoint("Reading the rows");
    std::string description;
    const Results results = simulate(simulation, {[&](const std::string& text) { description = text; }, checkpoint});
    return std::pair(description, trade_off_text(results) + std::string(kNotPrivate));
  };
  const auto [description, summary] = result_of(work, progress, Ending::await);
  return py::make_tuple(text_of(description), text_of(summary));
}

std::string run_private_fit(const py::object& data, const Path& settings, const py::object& progress) {
  const auto work = [simulation = simulation_of(data, settings)](const Checkpoint& checkpoint) {
    return to_text(fit_privately(simulation, {.progress = checkpoint}));
  };
  return result_of(work, progress, Ending::await);
}

py::tuple run_fit(const py::object& data, const Model* start, const Path& settings, const py::object& progress) {
  FitJob job = read_fit_settings(settings);
  place_rows(job.data, data);
  if (start != nullptr) job.start = *start;
  const auto work = [job = std::move(job)](const Checkpoint& checkpoint) {
    checkpoint("Fitting");
    return fit_model(job);
  };
  const FitResult result = result_of(work, progress);
  return py::make_tuple(to_text(result.model), result.record, text_of(result.summary));
}

}  // namespace

void bind_training(py::module_& module) {
  module.def("simulate", run_simulation);
  module.def("fit_privately", run_private_fit);
  module.def("fit", run_fit);
  module.def("write_sample", write_sample, py::call_guard<py::gil_scoped_release>());
}

}  // namespace hanse::python
