#include "participant/data/folder.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "common/base/error.hpp"
#include "participant/data/csv/cells.hpp"

namespace hanse {
namespace {

namespace fs = std::filesystem;

/// Hive writes %2F for a slash, and a word of its own for a missing value.
std::string unescaped(std::string_view name) {
  std::string text;
  if (name == "__HIVE_DEFAULT_PARTITION__") return text;
  while (!name.empty()) {
    unsigned char byte = 0;
    const bool escape = name.size() >= 3 && name[0] == '%' &&
                        std::from_chars(name.data() + 1, name.data() + 3, byte, 16).ptr == name.data() + 3;
    text += escape ? static_cast<char>(byte) : name[0];
    name.remove_prefix(escape ? 3 : 1);
  }
  return text;
}

/// These folders show that the files beside them are not the table's rows, each once.
void refuse_marker(const fs::path& folder, const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  if (name == "_temporary" && !fs::is_empty(entry)) {
    fail("{} is still being written: wait for its job to end, or remove the _temporary folder of a failed one",
         folder.string());
  }
  if (name == "_delta_log" || name == ".hoodie") {
    fail("{} is a Delta or Hudi table, whose files hold deleted rows too: export it as plain Parquet", folder.string());
  }
}

void add_parts(const PartFile& folder, std::vector<PartFile>& parts) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.path)) {
    refuse_marker(folder.path, entry);
    const std::string name = entry.path().filename();
    const std::size_t equals = entry.is_directory() ? name.find('=') : name.npos;
    if (name.starts_with('.') || (name.starts_with('_') && equals == name.npos)) continue;
    PartFile part{entry.path(), folder.keys};
    if (equals != name.npos) part.keys[unescaped(name.substr(0, equals))] = unescaped(name.substr(equals + 1));
    if (entry.is_directory()) {
      add_parts(part, parts);
    } else if (part.bytes = entry.file_size(); part.bytes > 0) {
      parts.push_back(std::move(part));
    }
    if (parts.size() > kMaxParts) fail("{} has more than the limit of {} parts", folder.path.string(), kMaxParts);
  }
}

}  // namespace

std::vector<PartFile> list_parts(const fs::path& path) {
  std::error_code unreadable;
  if (path == "-" || !is_directory(path, unreadable)) return {{path}};
  std::vector<PartFile> parts;
  try {
    add_parts({path}, parts);
  } catch (const fs::filesystem_error& error) {
    fail("cannot read {}: {}", error.path1().string(), error.code().message());
  }
  if (parts.empty()) fail("the folder {} holds no CSV or Parquet file", path.string());
  std::ranges::sort(parts, [](const PartFile& left, const PartFile& right) {
    return strverscmp(left.path.c_str(), right.path.c_str()) < 0;
  });
  return parts;
}

std::int64_t stamp_of(const fs::path& path) {
  std::string listing;
  for (const PartFile& part : list_parts(path)) {
    std::error_code error;
    const auto modified = last_write_time(part.path, error);
    if (error) fail("cannot read {}: {}", part.path.string(), error.message());
    listing += fmt::format("{} {} {}\n", part.path.lexically_relative(path).string(), part.bytes,
                           modified.time_since_epoch().count());
  }
  return static_cast<std::int64_t>(hash_cell(listing));
}

}  // namespace hanse
