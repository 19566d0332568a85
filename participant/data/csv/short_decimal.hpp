// Reads the commonest cell, a decimal of up to 16 characters, without a branch on its digits. fast_float gives the
// same value, but loops over the digits, and amounts of varying length make it mispredict once or twice a cell.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace hanse {

inline constexpr std::size_t kShortDecimalBytes = 16;

/// False for any other cell. The 16 bytes before the cell's end must be readable.
inline bool read_short_decimal(std::string_view cell, char point, double& value) {
  static_assert(std::endian::native == std::endian::little);
  using Wide = unsigned __int128;
  constexpr Wide kOnes = ~Wide{0} / 255;
  static constexpr std::array kPowers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

  const bool negative = !cell.empty() && cell[0] == '-';
  const std::size_t size = cell.size() - negative;
  if (size == 0 || size > kShortDecimalBytes) return false;
  Wide digits = 0;
  std::memcpy(&digits, cell.end() - kShortDecimalBytes, kShortDecimalBytes);
  digits = (digits ^ (kOnes * '0')) & (~Wide{0} << (8 * (kShortDecimalBytes - size)));

  int decimals = 0;
  if (const Wide others = (((digits + kOnes * (0x80 - 10)) | digits) >> 7) & kOnes; others != 0) {
    // The last character is the highest byte. Multiplying brings the point's distance from it to the top.
    constexpr Wide kDistances = Wide{0x0f0e0d0c0b0a0908} << 64 | 0x0706050403020100;
    if ((others & (others - 1)) != 0 || size == 1) return false;
    decimals = static_cast<int>((others * kDistances) >> 120);
    if (*(cell.end() - 1 - decimals) != point) return false;
    digits = (digits & ~((others << 8) - 1)) | (digits & (others - 1)) << 8;
  }
  const auto eight = [](std::uint64_t word) {
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    return static_cast<std::int64_t>((word * 10'000 + (word >> 32)) & 0xffffffff);
  };
  // With decimals there are at most 15 digits, so both operands are exact and the quotient is rounded once.
  const auto whole =
      eight(static_cast<std::uint64_t>(digits)) * 100'000'000 + eight(static_cast<std::uint64_t>(digits >> 64));
  value = static_cast<double>(whole) / kPowers[decimals] * (1 - 2 * static_cast<int>(negative));
  return true;
}

}  // namespace hanse
