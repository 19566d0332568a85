// The sections of a model card that rest on files other than the model.
#pragma once

#include "app/export/card.hpp"
#include "common/metrics/metrics.hpp"
#include "common/page/page.hpp"

namespace hanse::card {

/// What results.json says of the model.
struct Run {
  std::uint32_t number = 0;
  bool derived = false;
  std::string method;
  double alert_rate = 0;
  std::vector<Fact> circumstances;
  std::vector<std::pair<std::string, Measurement>> measurements;  // Of all banks' test rows, then of each bank's.
  std::vector<std::pair<std::string, std::string>> absences;      // Banks and their reasons.
};

/// Fails unless the folder holds a model with exactly this text.
Run find_run(const std::filesystem::path& folder, std::string_view model_text);
Html metrics_section(const Model& model, const std::optional<Run>& run, const std::optional<DataFile>& test);

struct Audit {
  std::vector<std::string> banks;  // Whose logs are intact and name the model.

  Html entries;
};

/// Fails on a log that is not intact, does not name the model's digest, or contradicts its guarantee.
Audit verify_logs(const Model& model, const std::string& digest, const CardSources& sources,
                  const std::optional<Run>& run);

}  // namespace hanse::card
