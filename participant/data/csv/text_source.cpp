#include "participant/data/csv/text_source.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cstring>
#include <vector>

#include "common/base/error.hpp"

namespace hanse {
namespace {

/// Closes `pipe`. The copy is in memory so that no customer data reaches a temporary folder. Negative on failure.
int rewindable_copy(int pipe) {
  const int copy = memfd_create("rows", MFD_CLOEXEC);
  std::vector<char> block(1 << 16);
  ssize_t size = 0;
  while ((size = read(pipe, block.data(), block.size())) > 0 && write(copy, block.data(), size) == size) {
  }
  close(pipe);
  if (size == 0 && lseek(copy, 0, SEEK_SET) == 0) return copy;
  close(copy);
  return -1;
}

}  // namespace

TextSource::TextSource(const std::filesystem::path& path, const std::string& encoding, Passes passes)
    : name_(path == "-" ? "standard input" : path.string()),
      encoding_(encoding),
      file_(nullptr, gzclose),
      converter_(nullptr, iconv_close) {
  int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  struct stat status{};
  const auto is_regular = [&] { return descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode); };
  if (descriptor >= 0 && passes == Passes::several && !is_regular()) descriptor = rewindable_copy(descriptor);
  can_rewind_ = is_regular();
  stored_size_ = can_rewind_ ? status.st_size : 0;
  file_.reset(gzdopen(descriptor, "rb"));
  if (!file_) fail("cannot read {}: {}", name_, std::strerror(errno));
  if (encoding.empty()) return;
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    fail("the encoding '{}' is unknown: `iconv --list` gives the names", encoding);
  }
  converter_.reset(converter);
}

bool TextSource::append_stored(std::string& bytes, std::size_t size) {
  const std::size_t before = bytes.size();
  bytes.resize(before + size);
  const int count = gzread(file_.get(), bytes.data() + before, size);
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_ERRNO) fail("cannot read {}: {}", name_, std::strerror(errno));
  if (code != Z_OK) fail("cannot read {}: its gzip data is damaged or cut short", name_);
  bytes.resize(before + count);
  return static_cast<std::size_t>(count) == size;
}

bool TextSource::append(std::string& text, std::size_t size) {
  if (!converter_) return append_stored(text, size);
  const bool more = append_stored(unconverted_, size);
  char* in = unconverted_.data();
  std::size_t in_left = unconverted_.size();
  std::size_t out_left = 4 * in_left;
  text.resize(text.size() + out_left);
  char* out = text.data() + text.size() - out_left;
  const bool invalid = iconv(converter_.get(), &in, &in_left, &out, &out_left) == std::size_t(-1) && errno == EILSEQ;
  if (invalid || (!more && in_left > 0)) {
    fail("{}: byte {} is not valid {}: check --encoding", name_, gztell(file_.get()) - in_left + 1, encoding_);
  }
  text.resize(text.size() - out_left);
  unconverted_.erase(0, unconverted_.size() - in_left);
  return more;
}

void TextSource::rewind() {
  if (gzrewind(file_.get()) != 0) fail("cannot read {} a second time: save it to a file", name_);
  unconverted_.clear();
  // A fresh converter, because a used one does not look for a byte-order mark again.
  if (converter_) converter_.reset(iconv_open("UTF-8", encoding_.c_str()));
}

}  // namespace hanse
