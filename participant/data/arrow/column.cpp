#include "participant/data/arrow/column.hpp"

#include <fmt/compile.h>

#include <cmath>
#include <cstring>

#include "common/base/calendar.hpp"
#include "participant/data/arrow/abi.hpp"
#include "participant/data/csv/records.hpp"

namespace hanse {
namespace {

/// Arrow does not promise that a buffer is aligned.
template <class T>
T load(const void* buffer, std::int64_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(buffer) + index * sizeof(T), sizeof(T));
  return value;
}

bool bit(const void* buffer, std::int64_t index) { return (load<std::uint8_t>(buffer, index >> 3) >> (index & 7)) & 1; }

std::uint64_t unsigned_at(const ArrowArray& array, int bytes, std::int64_t position) {
  const void* buffer = array.buffers[1];
  if (bytes == 8) return load<std::uint64_t>(buffer, position);
  if (bytes == 4) return load<std::uint32_t>(buffer, position);
  return bytes == 2 ? load<std::uint16_t>(buffer, position) : load<std::uint8_t>(buffer, position);
}

std::int64_t signed_at(const ArrowArray& array, int bytes, std::int64_t position) {
  const int spare = 64 - 8 * bytes;
  return static_cast<std::int64_t>(unsigned_at(array, bytes, position) << spare) >> spare;
}

/// For a float of 16 or 32 bits.
float float_at(const ArrowArray& array, int bytes, std::int64_t position) {
  if (bytes == 4) return load<float>(array.buffers[1], position);
  const auto half = load<std::uint16_t>(array.buffers[1], position);
  const int exponent = (half >> 10) & 31, fraction = half & 1023;
  float size = std::ldexp(static_cast<float>(exponent > 0 ? 1024 + fraction : fraction), std::max(exponent, 1) - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VALF : NAN;
  return half >> 15 ? -size : size;
}

double parsed(std::string_view text) {
  double value = 0;
  read_plain_number(text, '.', value);
  return value;
}

double as_written(float value) {
  // Below 2^16 floats are closer than a cent, so whole cents that round to this one are its shortest digits.
  const double cents = std::nearbyint(100.0 * value) / 100;
  if (std::abs(value) < 0x1p16F && static_cast<float>(cents) == value) return cents;
  return std::isfinite(value) ? parsed(fmt::format(FMT_COMPILE("{}"), value)) : value;
}

std::string decimal_text(const ArrowArray& array, const ArrowType& type, std::int64_t position) {
  const int count = type.bytes / 4;
  const bool negative = load<std::int32_t>(array.buffers[1], (position + 1) * count - 1) < 0;
  std::array<std::uint32_t, 8> limbs{};
  std::uint64_t carry = negative;
  for (int limb = 0; limb < count; ++limb, carry >>= 32) {
    carry += load<std::uint32_t>(array.buffers[1], position * count + limb) ^ (negative ? UINT32_MAX : 0);
    limbs[limb] = static_cast<std::uint32_t>(carry);
  }
  std::string text(std::max(-type.scale, 0), '0');  // Backwards.
  for (int digits = 1, used = count; used > 0 || digits <= type.scale + 1; ++digits) {
    std::uint64_t rest = 0;
    for (int limb = used - 1; limb >= 0; --limb, rest %= 10) {
      rest = rest << 32 | limbs[limb];
      limbs[limb] = static_cast<std::uint32_t>(rest / 10);
    }
    while (used > 0 && limbs[used - 1] == 0) --used;
    text += static_cast<char>('0' + rest);
    if (digits == type.scale) text += '.';
  }
  if (negative) text += '-';
  return {text.rbegin(), text.rend()};
}

/// `power` is 10 to the scale. Where both operands are exact, the quotient is rounded once, as a parser rounds.
double decimal_at(const ArrowArray& array, const ArrowType& type, double power, std::int64_t position) {
  const int words = std::max(type.bytes / 8, 1);
  const std::int64_t low = signed_at(array, std::min(type.bytes, 8), position * words);
  bool exact = type.scale >= 0 && type.scale <= 22 && low > -(1LL << 53) && low < (1LL << 53);
  for (int word = 1; word < words; ++word) exact = exact && signed_at(array, 8, position * words + word) == low >> 63;
  return exact ? static_cast<double>(low) / power : parsed(decimal_text(array, type, position));
}

std::int64_t remainder_of(std::int64_t ticks, std::int64_t unit) { return ticks % unit + (ticks % unit < 0) * unit; }

void write_moment(DateTime moment, std::int64_t ticks, const ArrowType& type, std::string& out) {
  const auto end = std::back_inserter(out);
  if (type.kind != ArrowKind::time_of_day) out += day_text(day_of(moment.local));
  if (type.kind == ArrowKind::date) return;
  if (type.kind == ArrowKind::timestamp) out += ' ';
  const std::int64_t second = remainder_of(moment.local, kSecondsInDay);
  fmt::format_to(end, "{:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60);
  if (const std::int64_t fraction = remainder_of(ticks, type.per_second); fraction > 0) {
    out += '.' + std::to_string(type.per_second + fraction).substr(1);
    while (out.ends_with("000")) out.resize(out.size() - 3);  // So that the unit does not show.
  }
  const int minutes = std::abs(moment.zone) / 60;
  if (!type.zone.empty()) fmt::format_to(end, "{}{:02}:{:02}", moment.zone < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

}  // namespace

ArrowColumn::ArrowColumn(const ArrowRows& rows, std::size_t field)
    : type_(rows.types[field]), field_(field), values_(rows.batch->children[field]), positions_(rows.size, kNull) {
  if (!type_.problem.empty()) throw BadRow(0, field, "the column " + type_.problem);
  if (type_.kind == ArrowKind::null) return;
  const auto enter = [&](const ArrowArray& array) {
    const void* valid = array.null_count != 0 ? array.buffers[0] : nullptr;
    const std::int64_t offset = array.offset;
    if (valid == nullptr && offset == 0) return;
    for (std::int64_t& position : positions_) {
      if (position != kNull) position = valid == nullptr || bit(valid, position + offset) ? position + offset : kNull;
    }
  };
  for (std::size_t row = 0; row < rows.size; ++row) positions_[row] = rows.first + static_cast<std::int64_t>(row);
  enter(*rows.batch);
  enter(*values_);
  if (type_.index_bytes == 0) return;
  const ArrowArray& indices = *std::exchange(values_, values_->dictionary);
  for (std::size_t row = 0; row < rows.size; ++row) {
    if (positions_[row] == kNull) continue;
    const std::uint64_t index = unsigned_at(indices, type_.index_bytes, positions_[row]);
    if (std::cmp_greater_equal(index, values_->length)) throw BadRow(row, field, "the value is not in its dictionary");
    positions_[row] = static_cast<std::int64_t>(index);
  }
  enter(*values_);
}

std::vector<double> ArrowColumn::numbers(FloatDigits floats) const {
  std::vector<double> numbers(positions_.size());
  const auto fill = [&](const auto& number_at) {
    std::ranges::transform(positions_, numbers.begin(),
                           [&](std::int64_t at) { return at == kNull ? NAN : static_cast<double>(number_at(at)); });
  };
  const ArrowArray& array = *values_;
  const int bytes = type_.bytes;
  if (type_.kind == ArrowKind::signed_integer) {
    fill([&](std::int64_t at) { return signed_at(array, bytes, at); });
  } else if (type_.kind == ArrowKind::unsigned_integer) {
    fill([&](std::int64_t at) { return unsigned_at(array, bytes, at); });
  } else if (type_.kind == ArrowKind::decimal) {
    const double power = parsed(fmt::format("1e{}", type_.scale));
    fill([&](std::int64_t at) { return decimal_at(array, type_, power, at); });
  } else if (bytes == 8) {
    fill([&](std::int64_t at) { return load<double>(array.buffers[1], at); });
  } else {
    // From 2^24 the two differ by whole numbers, which an offset would show.
    const float from = floats == FloatDigits::written ? 0 : 0x1p24F;
    fill([&](std::int64_t at) {
      const float value = float_at(array, bytes, at);
      return std::abs(value) >= from ? as_written(value) : value;
    });
  }
  return numbers;
}

DateTime ArrowColumn::moment_in(std::size_t row) const {
  constexpr std::int64_t kYear1 = -62'135'596'800, kYear10000 = 253'402'300'800;
  const std::int64_t ticks = signed_at(*values_, type_.bytes, positions_[row]), unit = type_.per_second;
  const std::int64_t seconds = unit == 0 ? ticks * kSecondsInDay : ticks / unit - (ticks % unit < 0);
  if (seconds < kYear1 || seconds >= kYear10000) {
    throw BadRow(row, field_, "the date is not in the years 1 to 9999: check the column's unit");
  }
  return {seconds};
}

std::vector<std::optional<DateTime>> ArrowColumn::moments() const {
  std::vector<std::optional<DateTime>> moments(positions_.size());
  for (std::size_t row = 0; row < moments.size(); ++row) {
    if (positions_[row] != kNull) moments[row] = moment_in(row);
  }
  move_to_zone(type_.zone, moments);
  return moments;
}

std::string_view ArrowColumn::text_at(std::int64_t position) const {
  if (position == kNull) return "";
  const auto bytes_of = [&](std::int64_t buffer) { return static_cast<const char*>(values_->buffers[buffer]); };
  if (type_.kind == ArrowKind::text) {
    const std::uint64_t begin = unsigned_at(*values_, type_.bytes, position);
    return trimmed({bytes_of(2) + begin, unsigned_at(*values_, type_.bytes, position + 1) - begin});
  }
  // A view holds its length, then up to 12 bytes, or else a prefix, a buffer's number and an offset.
  const char* view = bytes_of(1) + 16 * position;
  const auto [length, prefix, buffer, offset] = load<std::array<std::uint32_t, 4>>(view, 0);
  return trimmed({length <= 12 ? view + 4 : bytes_of(2 + buffer) + offset, length});
}

void ArrowColumn::write(std::size_t row, std::string& out) const {
  const std::int64_t at = positions_[row];
  if (at == kNull) return;
  const auto put = [&](auto number) {
    std::array<char, 32> digits{};
    if (!std::isnan(number)) out.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number));
  };
  switch (type_.kind) {
    case ArrowKind::boolean:
      out += bit(values_->buffers[1], at) ? "true" : "false";
      return;
    case ArrowKind::signed_integer:
      return put(signed_at(*values_, type_.bytes, at));
    case ArrowKind::unsigned_integer:
      return put(unsigned_at(*values_, type_.bytes, at));
    case ArrowKind::floating:
      return type_.bytes == 8 ? put(load<double>(values_->buffers[1], at)) : put(float_at(*values_, type_.bytes, at));
    case ArrowKind::decimal:
      out += decimal_text(*values_, type_, at);
      return;
    default:
      std::optional moment = moment_in(row);
      move_to_zone(type_.zone, {&moment, 1});
      write_moment(*moment, signed_at(*values_, type_.bytes, at), type_, out);
  }
}

std::string ArrowColumn::text(std::size_t row) const {
  if (holds_text()) return std::string(text_at(positions_[row]));
  std::string text;
  write(row, text);
  return text;
}

std::vector<std::string_view> ArrowColumn::texts(std::string& store) const {
  std::vector<std::string_view> texts(positions_.size());
  if (holds_text()) {
    std::ranges::transform(positions_, texts.begin(), [&](std::int64_t position) { return text_at(position); });
    return texts;
  }
  std::vector<std::size_t> starts(texts.size() + 1);
  for (std::size_t row = 0; row < texts.size(); ++row) {
    write(row, store);
    starts[row + 1] = store.size();
  }
  for (std::size_t row = 0; row < texts.size(); ++row) {
    texts[row] = {store.data() + starts[row], starts[row + 1] - starts[row]};
  }
  return texts;
}

std::vector<ArrowColumn::Key> ArrowColumn::keys() const {
  if (type_.index_bytes == 0 && (holds_text() || type_.bytes > 8)) return {};
  std::vector<Key> keys(positions_.size());
  std::ranges::transform(positions_, keys.begin(), [&](std::int64_t at) -> Key {
    if (at == kNull) return {0, false};
    if (type_.index_bytes > 0) return {at, true};
    if (type_.kind == ArrowKind::boolean) return {bit(values_->buffers[1], at), true};
    return {unsigned_at(*values_, type_.bytes, at), true};
  });
  return keys;
}

}  // namespace hanse
