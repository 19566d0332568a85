// A finished model and its file.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/model/schema.hpp"
#include "common/model/scorer.hpp"
#include "common/privacy/budget.hpp"
#include "common/privacy/fold.hpp"

namespace hanse {

enum class Origin : std::uint8_t {
  federation,  // A private release.
  simulation,  // Data held in one place: not a private release.
  local,       // One bank's exact data: not a private release.
};
template <>
inline constexpr auto kNames<Origin> = std::array{"federation", "simulation", "local"};

struct Guarantee {
  double epsilon = 0;
  double delta = 0;
  Mechanism mechanism = Mechanism::laplace;
  Unit unit = Unit::row;
  std::uint32_t honest = 0;  // Under secure aggregation, how many banks must be honest for it to hold.
};

struct Model {
  Schema schema;
  Scorer scorer;
  double threshold = 0.5;  // A row is flagged where its probability is at least this.
  Origin origin = Origin::local;
  std::optional<Guarantee> guarantee;  // None without noise.
  std::vector<std::string> banks;
};

std::string to_text(const Model& model);
/// `source` names the file in errors. Safe on hostile text.
Model parse_model(std::string_view text, std::string_view source);
Model load_model(const std::filesystem::path& path);

}  // namespace hanse
