#include "participant/data/csv/text_source.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cstring>

#include "common/base/error.hpp"

namespace hanse {

TextSource::TextSource(const std::filesystem::path& path, const std::string& encoding, Passes passes)
    : name_(path == "-" ? "standard input" : path.string()),
      encoding_(encoding),
      file_(nullptr, gzclose),
      converter_(nullptr, iconv_close) {
  const int descriptor =
      path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  struct stat status{};
  regular_ = descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  if (regular_) stored_size_ = status.st_size;
  keeps_ = !regular_ && passes == Passes::several;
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

bool TextSource::append_raw(std::string& bytes, std::size_t size) {
  if (!keeps_) return append_stored(bytes, size);
  if (replayed_ == kept_.size()) append_stored(kept_.emplace_back(), size);
  // Blocks come back in the size that they were read in, which is about the size asked for.
  const std::string& block = kept_[replayed_++];
  bytes += block;
  return replayed_ < kept_.size() || gzeof(file_.get()) == 0;
}

bool TextSource::append(std::string& text, std::size_t size) {
  if (!converter_) return append_raw(text, size);
  const bool more = append_raw(unconverted_, size);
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
  replayed_ = 0;
  if (!keeps_ && gzrewind(file_.get()) != 0) fail("cannot read {} a second time: save it to a file", name_);
  unconverted_.clear();
  // A fresh converter, because a used one does not look for a byte-order mark again.
  if (converter_) converter_.reset(iconv_open("UTF-8", encoding_.c_str()));
}

}  // namespace hanse
