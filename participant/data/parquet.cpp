#include "participant/data/parquet.hpp"

#include <dlfcn.h>

#include <array>
#include <fstream>

#include "common/base/error.hpp"

namespace hanse {
namespace {

void open_with_plugin(const std::filesystem::path& path, ArrowArrayStream* out) {
  const auto program = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const char* folder : {"parquet", "../lib/hanse/parquet"}) {
    const auto plugin = program / folder / "libhanse_parquet.so";
    if (!exists(plugin)) continue;
    // It is never closed, since Arrow keeps threads of its own.
    void* library = dlopen(plugin.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = library != nullptr ? dlsym(library, "hanse_open_parquet_1") : nullptr;
    if (entry == nullptr) fail("cannot load the Parquet reader: {}. Build it again with ./run parquet", dlerror());
    const char* problem = reinterpret_cast<const char* (*)(const char*, ArrowArrayStream*)>(entry)(path.c_str(), out);
    if (problem != nullptr) fail("cannot read {}: {}", path.string(), problem);
    return;
  }
  fail("{} is a Parquet file, and the Parquet reader is not installed. Add it with: ./run parquet", path.string());
}

auto& parquet_opener() {
  static std::function opener = open_with_plugin;
  return opener;
}

}  // namespace

void set_parquet_opener(std::function<void(const std::filesystem::path&, ArrowArrayStream* out)> opener) {
  parquet_opener() = std::move(opener);
}

bool is_parquet(const std::filesystem::path& path) {
  std::error_code unreadable;
  std::array<char, 5> start{};
  if (path == "-" || !is_regular_file(path, unreadable)) return false;
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  // The byte after the magic word opens a Thrift struct, and tells Parquet from a CSV column named PAR1.
  return std::string_view(start.data(), start.size()) == "PAR1\x15";
}

void open_parquet(const std::filesystem::path& path, ArrowArrayStream* out) { parquet_opener()(path, out); }

}  // namespace hanse
