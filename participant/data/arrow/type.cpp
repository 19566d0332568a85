#include "participant/data/arrow/type.hpp"

#include <date/tz.h>
#include <fmt/core.h>

#include <charconv>
#include <map>

#include "participant/data/arrow/abi.hpp"
#include "participant/data/csv/records.hpp"

namespace hanse {
namespace {

/// From "d:precision,scale" or "d:precision,scale,bits".
std::optional<ArrowType> decimal_type(std::string_view format) {
  ArrowType type{.kind = ArrowKind::decimal};
  int bits = 128;
  const char* end = std::from_chars(format.begin() + format.find(',') + 1, format.end(), type.scale).ptr;
  if (end != format.end()) std::from_chars(end + 1, format.end(), bits);
  type.bytes = bits / 8;
  const bool known = (bits == 32 || bits == 64 || bits == 128 || bits == 256) && std::abs(type.scale) <= 76;
  return known ? std::optional(type) : std::nullopt;
}

std::optional<ArrowType> value_type(std::string_view format) {
  using enum ArrowKind;
  static const std::map<std::string_view, std::pair<ArrowKind, int>> kPlain{{"n", {null, 0}},
                                                                            {"b", {boolean, 0}},
                                                                            {"u", {text, 4}},
                                                                            {"U", {text, 8}},
                                                                            {"vu", {text_view, 16}},
                                                                            {"c", {signed_integer, 1}},
                                                                            {"s", {signed_integer, 2}},
                                                                            {"i", {signed_integer, 4}},
                                                                            {"l", {signed_integer, 8}},
                                                                            {"C", {unsigned_integer, 1}},
                                                                            {"S", {unsigned_integer, 2}},
                                                                            {"I", {unsigned_integer, 4}},
                                                                            {"L", {unsigned_integer, 8}},
                                                                            {"e", {floating, 2}},
                                                                            {"f", {floating, 4}},
                                                                            {"g", {floating, 8}},
                                                                            {"tdD", {date, 4}}};
  static const std::map<char, std::int64_t> kUnits{{'s', 1}, {'m', 1'000}, {'u', 1'000'000}, {'n', 1'000'000'000}};
  if (const auto plain = kPlain.find(format); plain != kPlain.end()) {
    return ArrowType{.kind = plain->second.first, .bytes = plain->second.second};
  }
  if (format.starts_with("d:")) return decimal_type(format);
  if (format.size() < 3 || format[0] != 't' || !kUnits.contains(format[2])) return std::nullopt;
  const std::int64_t unit = kUnits.at(format[2]);
  if (format[1] == 'd') return ArrowType{.kind = date, .bytes = 8, .per_second = unit};
  if (format[1] == 't') return ArrowType{.kind = time_of_day, .bytes = unit <= 1'000 ? 4 : 8, .per_second = unit};
  if (format[1] != 's' || format.size() < 4) return std::nullopt;
  return ArrowType{.kind = timestamp, .bytes = 8, .per_second = unit, .zone = std::string(format.substr(4))};
}

std::string what_it_holds(std::string_view format) {
  for (const auto& [start, words] : {std::pair{"+s", "structs"},
                                     {"+m", "maps"},
                                     {"+u", "unions"},
                                     {"+r", "run-end encoded values"},
                                     {"+", "lists"},
                                     {"tD", "durations"},
                                     {"ti", "intervals"},
                                     {"z", "binary values"},
                                     {"Z", "binary values"},
                                     {"vz", "binary values"},
                                     {"w", "binary values"}}) {
    if (format.starts_with(start)) return words;
  }
  return "values of the Arrow type " + shown(format);
}

}  // namespace

ArrowType arrow_type(const ArrowSchema& column) {
  const ArrowSchema& values = column.dictionary != nullptr ? *column.dictionary : column;
  auto type = values.dictionary == nullptr ? value_type(values.format) : std::nullopt;
  if (!type) {
    return {.problem = fmt::format("holds {}, which cannot be read: cast it to numbers, text or dates, or leave it "
                                   "out with --ignore",
                                   values.dictionary == nullptr ? what_it_holds(values.format) : "dictionaries")};
  }
  if (!move_to_zone(type->zone, {})) {
    type->problem =
        fmt::format("has the unknown time zone {}: convert it to UTC, or install tzdata", shown(type->zone));
  }
  if (column.dictionary != nullptr) {
    const ArrowType index = value_type(column.format).value_or(ArrowType{});
    type->index_bytes = index.bytes;
    if (index.kind != ArrowKind::signed_integer && index.kind != ArrowKind::unsigned_integer) {
      type->problem = "has a dictionary whose indices are not whole numbers";
    }
  }
  return *type;
}

bool move_to_zone(const std::string& zone, std::span<std::optional<DateTime>> moments) {
  const auto fixed = read_moment("00:00" + zone).first;
  const date::time_zone* rules = nullptr;
  try {
    if (!fixed) rules = date::locate_zone(zone);
  } catch (const std::runtime_error&) {
    return false;
  }
  // Looking a period up is slow, and a table spans few of them.
  std::map<date::sys_seconds, date::sys_info> periods;  // By their ends.
  for (std::optional<DateTime>& moment : moments) {
    if (!moment) continue;
    if (fixed) {
      moment->zone = fixed->zone;
    } else {
      const date::sys_seconds time{std::chrono::seconds(moment->local)};
      auto period = periods.upper_bound(time);
      if (period == periods.end() || time < period->second.begin) {
        const date::sys_info found = rules->get_info(time);
        period = periods.emplace(found.end, found).first;
      }
      moment->zone = static_cast<std::int32_t>(period->second.offset.count());
    }
    moment->local += moment->zone;
  }
  return true;
}

}  // namespace hanse
