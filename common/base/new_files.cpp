#include "common/base/new_files.hpp"

#include <unistd.h>

#include "common/base/interrupt.hpp"

namespace hanse {

void write_new_files(const std::vector<NewFile>& files) {
  const HoldInterrupt hold;
  auto file = files.begin();
  try {
    for (; file != files.end(); ++file) write_file(file->path, file->content, {.owner_only = file->owner_only});
  } catch (const std::exception&) {
    while (file != files.begin()) unlink((--file)->path.c_str());
    throw;
  }
}

}  // namespace hanse
