#include "app/simulation/output_folder.hpp"

#include <unistd.h>

#include <cstring>

#include "coordinator/report/results.hpp"

namespace hanse {
namespace {

constexpr std::array<std::string_view, 5> kEntries{"banks", "models", kResultsJson, kResultsCsv, kReportFile};

}  // namespace

void OutputFolder::check(const std::filesystem::path& folder) {
  if (folder.empty()) fail("name a folder for the results with --out");
  std::error_code unreadable;
  auto nearest = absolute(folder);
  while (!exists(nearest, unreadable)) nearest = nearest.parent_path();
  if (!is_directory(nearest)) fail("cannot write to {}: {} is not a folder", folder.string(), nearest.string());
  if (access(nearest.c_str(), W_OK | X_OK) != 0) fail("cannot write to {}: {}", folder.string(), std::strerror(errno));
  for (const std::string_view entry : kEntries) {
    if (!exists(symlink_status(folder / entry))) continue;
    fail("{} already holds results ({}): move them away or choose another --out", folder.string(), entry);
  }
}

OutputFolder::OutputFolder(std::filesystem::path folder)
    : folder_(std::move(folder)), created_(create_directories(folder_)) {
  std::string pattern = folder_ / ".unfinished-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail("cannot write to {}: {}", folder_.string(), std::strerror(errno));
  draft_ = pattern;
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  remove_all(draft_, ignored);
  if (created_) rmdir(folder_.c_str());  // Only an empty one goes.
}

void OutputFolder::publish() const {
  check(folder_);
  // Models and reports of a simulation hold exact figures and category values from the rows.
  for (const auto& file : std::filesystem::recursive_directory_iterator(draft_)) {
    using enum std::filesystem::perms;
    if (file.is_regular_file()) permissions(file, owner_read | owner_write);
  }
  // A folder comes first and cannot replace another, so of two simulations that finish at once, one fails whole.
  for (const std::string_view entry : kEntries) rename(draft_ / entry, folder_ / entry);
}

}  // namespace hanse
