// Opens Parquet files through Apache Arrow, which is an optional part.
#pragma once

#include <filesystem>
#include <functional>

struct ArrowArrayStream;

namespace hanse {

/// Replaces the plug-in, for a program that has Arrow already. Call it before any file is read. It throws on failure.
void set_parquet_opener(std::function<void(const std::filesystem::path&, ArrowArrayStream* out)> opener);

/// By its first bytes, whatever its name. Never a pipe, whose bytes cannot be put back.
bool is_parquet(const std::filesystem::path& path);

void open_parquet(const std::filesystem::path& path, ArrowArrayStream* out);

}  // namespace hanse
