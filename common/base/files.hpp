// Whole files, written so that a crash leaves the old content or the new and never a part.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace hanse {

struct WriteOptions {
  bool replace = false;
  bool owner_only = false;
  bool durable = true;  // Also survives a power cut, at the price of two syncs.
};

std::string read_file(const std::filesystem::path& path);

/// Creates missing folders too.
void write_file(const std::filesystem::path& path, std::string_view content, WriteOptions options = {});

}  // namespace hanse
