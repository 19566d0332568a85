// An auditor's check of a log on disk, with the evidence that is named or lies beside it, in plain words.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/audit/log.hpp"

namespace hanse::audit {

struct Evidence {
  std::filesystem::path log;                    // The file, or its folder.
  std::filesystem::path authority;              // Empty: the one beside the log, if any.
  std::filesystem::path revocations;            // Optional.
  std::vector<std::filesystem::path> receipts;  // As well as those beside the log.
};

struct Findings {
  Log log;
  std::vector<std::string> checked;
  std::vector<std::string> unchecked;
  std::vector<std::string> notes;
};

/// Throws unless the log is intact.
Findings examine(const Evidence& evidence, const Visitor& visit = {});
std::string to_text(const Findings& findings);

/// The printable statement of an intact log, as one HTML page.
std::string statement_page(const Evidence& evidence);

}  // namespace hanse::audit
