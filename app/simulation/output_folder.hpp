// A folder of results that appears only when it is complete, and never over earlier results.
#pragma once

#include <filesystem>

namespace hanse {

class OutputFolder {
 public:
  /// Refuses a folder that holds results or cannot be written. It changes nothing, so it can come before long work.
  static void check(const std::filesystem::path& folder);

  explicit OutputFolder(std::filesystem::path folder);
  /// Removes whatever was not published.
  ~OutputFolder();
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  const std::filesystem::path& draft() const { return draft_; }
  void publish() const;

 private:
  std::filesystem::path folder_;
  std::filesystem::path draft_;
  bool created_;
};

}  // namespace hanse
