// The schema as a commented TOML file, which a consortium reviews and completes.
#pragma once

#include <filesystem>
#include <string>

#include "common/model/schema.hpp"

namespace hanse {

std::string to_toml(const Schema& schema);
Schema load_schema(const std::filesystem::path& path);

/// Refuses a draft whose categories are not filled in, on which a bank would spend budget and learn nothing.
void require_levels(const Schema& schema);

}  // namespace hanse
