#include "tests/support/scratch.hpp"

#include <cstdlib>
#include <fstream>

#include "common/base/error.hpp"

namespace hanse::testing {

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "hanse-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail("cannot create {}", name);
  folder_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::filesystem::path Scratch::write(std::string_view name, std::string_view text) const {
  std::ofstream(folder_ / name, std::ios::binary) << text;
  return folder_ / name;
}

}  // namespace hanse::testing
