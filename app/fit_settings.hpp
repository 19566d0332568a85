// The settings of a bank's own fit, from a TOML file.
#pragma once

#include <array>

#include "app/fit_file.hpp"

namespace hanse {

/// Those of plan_settings() that mean something without noise.
inline constexpr std::array<std::string_view, 10> kLocalSettings{
    "model", "sampling", "self-train", "self-train-step", "confidence",
    "pick",  "gradual",  "cascade",    "stages",          "undersamples"};

/// The keys are the names of the flags of `hanse fit`, but for the data, --start and --out.
FitJob read_fit_settings(const std::filesystem::path& path);

}  // namespace hanse
