// The parts of a table that is stored as a folder, as Spark and Hive write it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace hanse {

inline constexpr std::size_t kMaxParts = 1'000'000;

struct PartFile {
  std::filesystem::path path;
  std::map<std::string, std::string> keys;  // The columns that its key=value folders give.
  std::uintmax_t bytes = 0;
};

/// In the order of their names, without empty files and names that start with _ or a point. Anything that is not a
/// folder is its own one part.
std::vector<PartFile> list_parts(const std::filesystem::path& path);

/// Changes when the file is written, or when a folder's part is written, added, renamed or removed. Reads no rows.
std::int64_t stamp_of(const std::filesystem::path& path);

}  // namespace hanse
