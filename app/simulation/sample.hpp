// Generated transactions of three banks that differ in size and in the kinds of fraud that they meet.
#pragma once

#include <filesystem>
#include <string_view>

#include "participant/data/inference.hpp"

namespace hanse {

inline constexpr std::string_view kSampleBankColumn = "bank";

/// All banks' rows, which are the same every time, read as a user's file would be. `roles` adds to the sample's own.
Dataset sample_dataset(Roles roles, const ReadOptions& options);

/// Writes BANK.csv for each bank, and schema.toml.
void write_sample(const std::filesystem::path& folder);

}  // namespace hanse
