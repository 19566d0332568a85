// The schema as a commented TOML file, which a consortium reviews and completes.
#pragma once

#include <filesystem>
#include <string>

#include "common/model/schema.hpp"

namespace hanse {

std::string to_toml(const Schema& schema);
Schema load_schema(const std::filesystem::path& path);

}  // namespace hanse
