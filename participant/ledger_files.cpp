#include "participant/ledger_files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "common/audit/receipt.hpp"

namespace hanse {
namespace {

constexpr std::string_view kAnchorTitle = "hanse anchor 1";

}  // namespace

std::filesystem::path existing_log(const std::filesystem::path& folder) {
  auto path = folder / kLogName;
  if (exists(path)) return path;
  fail(
      "there is no ledger at {}. A bank that has never had one creates it with `hanse participant init`. Otherwise "
      "copy it back from a backup and run `hanse participant restore`",
      path.string());
}

Descriptor::Descriptor(const std::filesystem::path& path, int flags)
    : descriptor_(open(path.c_str(), flags | O_CLOEXEC)) {
  if (descriptor_ < 0) fail("cannot open {}: {}", path.string(), std::strerror(errno));
}

Descriptor::~Descriptor() { close(descriptor_); }

bool Descriptor::lock() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0; }

bool Descriptor::write_at(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    offset += written;
    bytes.remove_prefix(written);
  }
  return true;
}

LogFile::LogFile(const std::filesystem::path& folder)
    : path_(existing_log(folder)), folder_(folder, O_RDONLY | O_DIRECTORY), file_(path_, O_RDWR) {
  if (!folder_.lock()) fail("the ledger in {} is in use by another process: stop that one first", folder.string());
}

std::uint64_t LogFile::keep(std::uint64_t size) {
  const std::uint64_t before = file_size(path_);
  // A last seal may have lost its line break. And what a killed process wrote may not have reached the disk yet.
  const bool mended = before == size || (before < size ? file_.write_at(before, "\n")
                                                       : ftruncate(file_.get(), static_cast<off_t>(size)) == 0);
  if (!mended || (size > 0 && fdatasync(file_.get()) != 0))
    fail("cannot write {}: {}", path_.string(), std::strerror(errno));
  size_ = size;
  return before - std::min(before, size);
}

std::chrono::nanoseconds LogFile::append(std::string_view lines) {
  if (doubtful_) fail("an earlier write to {} failed and may be half done: check the disk and restart", path_.string());
  struct stat named{};
  struct stat held{};
  if (stat(path_.c_str(), &named) != 0 || fstat(file_.get(), &held) != 0 || named.st_ino != held.st_ino ||
      std::cmp_not_equal(held.st_size, size_)) {
    fail("{} was moved or changed while in use: put it back as it was and restart", path_.string());
  }
  const bool written = file_.write_at(size_, lines);
  const auto start = std::chrono::steady_clock::now();
  if (!written || fdatasync(file_.get()) != 0) {
    const int cause = errno;
    // After a failed sync the kernel may have dropped the pages, and a second sync would wrongly succeed.
    doubtful_ = ftruncate(file_.get(), static_cast<off_t>(size_)) != 0 || written;
    fail("cannot write {}: {}. No answer leaves until it can be written", path_.string(), std::strerror(cause));
  }
  size_ += lines.size();
  return std::chrono::steady_clock::now() - start;
}

std::string LogFile::line_at(std::uint64_t offset) const {
  std::ifstream file(path_, std::ios::binary);
  std::string line;
  if (!std::getline(file.seekg(static_cast<std::streamoff>(offset)), line)) fail("cannot read {}", path_.string());
  return line;
}

Anchor read_anchor(const std::filesystem::path& path) {
  return parse_file(path, [](const std::string& text) {
    std::istringstream words(text);
    std::string title;
    std::string time;
    Anchor anchor;
    std::getline(words, title) >> anchor.entries >> anchor.head >> time >> anchor.committed.units;
    if (!words || title != kAnchorTitle) fail("it is not an anchor: if it is damaged, run `hanse participant restore`");
    anchor.time = parse_moment(time);
    return anchor;
  });
}

std::string encode(const Anchor& anchor) {
  return fmt::format("{:<255}\n", fmt::format("{}\n{} {} {} {}", kAnchorTitle, anchor.entries, anchor.head,
                                              to_text(anchor.time), anchor.committed.units));
}

}  // namespace hanse
