// The model card: what a model reads, who made it, what it guarantees, how well it does, and the evidence for that.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/model/model.hpp"
#include "participant/data/data_file.hpp"

namespace hanse {

/// Each is optional. The card says what it lacks, and refuses a source that is not this model's.
struct CardSources {
  std::filesystem::path results;  // The folder of a job or a simulation. A simulation's holds its banks' logs.
  std::vector<std::filesystem::path> logs;
  std::filesystem::path authority;  // These three are as for `hanse audit verify`.
  std::filesystem::path revocations;
  std::vector<std::filesystem::path> receipts;
  std::optional<DataFile> test;  // Labelled rows on which to measure the model exactly.
};

/// The results' folder that a model's file lies in, or an empty path.
std::filesystem::path results_around(const std::filesystem::path& model);

/// One HTML page. `model_text` is the model's file, byte for byte, since the logs know it by its SHA-256.
std::string model_card(std::string_view model_text, const CardSources& sources);

}  // namespace hanse
