// One file played as several banks: a private sweep, its baselines and its report.
#pragma once

#include <functional>
#include <optional>

#include "coordinator/report/results.hpp"
#include "participant/data/inference.hpp"

namespace hanse {

struct Simulation {
  DataFile data;  // Without a path, the built-in transactions.
  Roles roles;
  std::filesystem::path schema;  // In place of the roles and of inference.
  std::filesystem::path test;
  std::string split;  // "random", "uneven" or "by:COLUMN".
  std::optional<std::size_t> banks;
  std::optional<std::uint64_t> seed;
  double labelled = 1;         // The share of the training rows that keep their labels.
  std::optional<bool> refine;  // Whether each bank also grows trees on the shared model. By default, if that is quick.
  Plan plan{.epsilons = {0.1, 0.25, 0.5, 1, 2, 4, 8}, .repeats = 5};
  std::filesystem::path out;
};

/// A TOML file whose keys are the flags' names.
Simulation read_simulation_file(const std::filesystem::path& path);

struct Observer {
  std::function<void(const std::string&)> data_read = [](const std::string&) {};
  /// First called just before anything is written. Throwing from it stops the simulation and leaves nothing behind.
  std::function<void(const std::string&)> progress = [](const std::string&) {};
};

/// Writes the folder `simulation.out`, whole or not at all.
Results simulate(const Simulation& simulation, const Observer& observer = {});

}  // namespace hanse
