// One bank alone: from its rows to its own model, in memory or in a folder.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "participant/data/inference.hpp"
#include "participant/local/fit.hpp"

namespace hanse {

struct FitJob {
  DataFile data;
  Roles roles;
  std::filesystem::path schema;  // In place of the roles and of inference.
  FitOptions options;
  double labelled = 1;                        // The share of the rows that keep their labels, for an experiment.
  std::optional<Model> start;                 // A model to refine, whose schema is used.
  ModelKind correction = ModelKind::boosted;  // What refinement adds.
};

struct FitResult {
  Model model;
  std::string record;   // The text of fit.json: times, coefficients, iterations and stages.
  std::string summary;  // For the operator.
};

/// It writes nothing.
FitResult fit_model(const FitJob& job);

/// Writes model.json and fit.json, readable by their owner only. Returns a summary for the operator.
std::string fit_file(const FitJob& job, const std::filesystem::path& out);

}  // namespace hanse
