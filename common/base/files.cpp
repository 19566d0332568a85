#include "common/base/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <fstream>
#include <memory>
#include <sstream>

#include "common/base/error.hpp"
#include "common/base/interrupt.hpp"

namespace hanse {
namespace {

void sync_folder(const std::filesystem::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const bool synced = descriptor >= 0 && fsync(descriptor) == 0;
  const int cause = errno;
  close(descriptor);
  if (!synced) fail("cannot sync {}: {}", folder.string(), std::strerror(cause));
}

bool write_new(const std::string& path, std::string_view content, WriteOptions options) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, options.owner_only ? 0600 : 0666);
  if (descriptor < 0) return false;
  const std::unique_ptr<FILE, int (*)(FILE*)> file(fdopen(descriptor, "w"), std::fclose);
  return file && std::fwrite(content.data(), 1, content.size(), file.get()) == content.size() &&
         std::fflush(file.get()) == 0 && (!options.durable || fsync(descriptor) == 0);
}

}  // namespace

std::string read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("cannot read {}: {}", path.string(), std::strerror(errno));
  if (is_directory(path)) fail("cannot read {}: it is a folder", path.string());
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

void write_file(const std::filesystem::path& path, std::string_view content, WriteOptions options) {
  const HoldInterrupt hold;
  const auto folder = absolute(path).parent_path();
  std::error_code reported_by_the_write;
  create_directories(folder, reported_by_the_write);
  const std::string draft = fmt::format("{}.{}.part", path.string(), gettid());
  unlink(draft.c_str());
  // link() refuses an existing name on every file system, network ones included.
  const auto publish = options.replace ? rename : link;
  const bool written = write_new(draft, content, options) && publish(draft.c_str(), path.c_str()) == 0;
  const int cause = errno;
  unlink(draft.c_str());
  if (!written && cause == EEXIST) fail("{} already exists: move it away or choose another name", path.string());
  if (!written) fail("cannot write {}: {}", path.string(), std::strerror(cause));
  if (options.durable) sync_folder(folder);
}

}  // namespace hanse
