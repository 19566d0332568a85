// One bank alone: from its file to a folder with its own model.
#pragma once

#include <filesystem>

#include "participant/data/inference.hpp"
#include "participant/local/fit.hpp"

namespace hanse {

struct FitJob {
  DataFile data;
  Roles roles;
  std::filesystem::path schema;  // In place of the roles and of inference.
  FitOptions options;
  double labelled = 1;                        // The share of the rows that keep their labels, for an experiment.
  std::filesystem::path start;                // A model to refine, whose schema is used.
  ModelKind correction = ModelKind::boosted;  // What refinement adds.
  std::filesystem::path out;
};

/// Writes model.json and fit.json, readable by their owner only. Returns a summary for the operator.
std::string fit_file(const FitJob& job);

}  // namespace hanse
