// The files of a ledger: its locked, append-only log, and the anchor that the bank keeps elsewhere.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>

#include "common/audit/account.hpp"

namespace hanse {

inline constexpr std::string_view kKeyName = "ledger.key";
inline constexpr std::string_view kDecisionsName = "decisions";
inline constexpr std::string_view kMaskKeysName = "masks";

/// The path of the log in `folder`. A missing one is an error, never a fresh start.
std::filesystem::path existing_log(const std::filesystem::path& folder);

class Descriptor {
 public:
  Descriptor(const std::filesystem::path& path, int flags);
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  /// Held until the descriptor closes or the process dies. False if another holds it.
  bool lock() const;
  /// False, with errno set, unless all of it was written.
  bool write_at(std::uint64_t offset, std::string_view bytes) const;
  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

class LogFile {
 public:
  /// Locks the folder and not the log, so that a log that is swapped for another cannot get a second writer.
  explicit LogFile(const std::filesystem::path& folder);

  const std::filesystem::path& path() const { return path_; }
  /// Makes `size` bytes the whole of the log, durably, and returns how many were dropped.
  std::uint64_t keep(std::uint64_t size);
  /// Returns how long the sync took. After a failure the log is as it was.
  std::chrono::nanoseconds append(std::string_view lines);
  std::string line_at(std::uint64_t offset) const;

 private:
  std::filesystem::path path_;
  Descriptor folder_;
  Descriptor file_;
  std::uint64_t size_ = 0;
  bool doubtful_ = false;
};

struct Anchor {
  std::uint64_t entries = 0;
  std::string head;
  Moment time;
  audit::Charge committed;  // Spending cannot pass this before the anchor is next synced.
  bool operator==(const Anchor&) const = default;
};

Anchor read_anchor(const std::filesystem::path& path);
/// One sector, which a disk writes whole or not at all.
std::string encode(const Anchor& anchor);

}  // namespace hanse
