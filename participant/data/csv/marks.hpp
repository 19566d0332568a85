// Finds the bytes that give CSV text its structure, with vector instructions.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace hanse {

struct Marks {
  std::vector<std::uint64_t> bits;  // One bit a byte, set at each separator, quote and line end.
  std::size_t count = 0;
  bool ascii = true;
};

void find_marks(std::string_view text, char separator, Marks& marks);

}  // namespace hanse
