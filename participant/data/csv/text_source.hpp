// A file, plain or gzip, as a stream of UTF-8 bytes.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

struct gzFile_s;

namespace hanse {

/// A pipe can be read twice only by keeping its bytes in memory.
enum class Passes : std::uint8_t { one, several };

class TextSource {
 public:
  TextSource(const std::filesystem::path& path, const std::string& encoding, Passes passes);

  /// Appends about `size` bytes. False where the file has ended.
  bool append(std::string& text, std::size_t size);
  bool can_rewind() const { return regular_ || keeps_; }
  void rewind();
  /// The bytes on disk, or zero for a pipe.
  std::size_t stored_size() const { return stored_size_; }
  const std::string& name() const { return name_; }

 private:
  bool append_stored(std::string& bytes, std::size_t size);
  bool append_raw(std::string& bytes, std::size_t size);

  std::string name_;
  std::string encoding_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::unique_ptr<void, int (*)(void*)> converter_;
  std::string unconverted_;
  std::size_t stored_size_ = 0;
  bool regular_ = false;
  bool keeps_ = false;
  std::vector<std::string> kept_;  // In memory, so that no customer data reaches a temporary folder.
  std::size_t replayed_ = 0;
};

}  // namespace hanse
