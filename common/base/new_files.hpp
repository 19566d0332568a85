// Files that are of use only together, such as a key and its certificate.
#pragma once

#include <vector>

#include "common/base/files.hpp"

namespace hanse {

struct NewFile {
  std::filesystem::path path;
  std::string content;
  bool owner_only = false;
};

/// Leaves all of them or none, whether one exists already, the disk is full or Ctrl-C is pressed.
void write_new_files(const std::vector<NewFile>& files);

}  // namespace hanse
