#include "participant/data/csv/marks.hpp"

#include <array>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "participant/data/csv/marks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hanse::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

HWY_INLINE std::uint64_t mark_block(const char* block, char separator, bool& ascii) {
  const hn::CappedTag<std::int8_t, 64> tag;
  std::uint64_t word = 0;
  for (std::size_t at = 0; at < 64; at += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::int8_t*>(block) + at);
    const auto line_ends = hn::Or(hn::Eq(bytes, hn::Set(tag, '\n')), hn::Eq(bytes, hn::Set(tag, '\r')));
    const auto others = hn::Or(hn::Eq(bytes, hn::Set(tag, separator)), hn::Eq(bytes, hn::Set(tag, '"')));
    std::uint64_t bits = 0;
    hn::StoreMaskBits(tag, hn::Or(line_ends, others), reinterpret_cast<std::uint8_t*>(&bits));
    word |= bits << at;
    ascii &= hn::AllFalse(tag, hn::Lt(bytes, hn::Zero(tag)));
  }
  return word;
}

void mark_text(std::string_view text, char separator, Marks& marks) {
  const std::size_t blocks = text.size() / 64;
  std::array<char, 64> tail{};
  std::memcpy(tail.data(), text.data() + 64 * blocks, text.size() % 64);
  marks.bits.resize(blocks + 1);
  bool ascii = true;
  std::size_t count = 0;
  for (std::size_t block = 0; block <= blocks; ++block) {
    marks.bits[block] = mark_block(block < blocks ? text.data() + 64 * block : tail.data(), separator, ascii);
    count += hwy::PopCount(marks.bits[block]);
  }
  marks.ascii = ascii;
  marks.count = count;
}

}  // namespace hanse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hanse {

HWY_EXPORT(mark_text);

void find_marks(std::string_view text, char separator, Marks& marks) {
  HWY_DYNAMIC_DISPATCH(mark_text)(text, separator, marks);
}

}  // namespace hanse
#endif
