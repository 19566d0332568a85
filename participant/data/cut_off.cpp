#include "participant/data/cut_off.hpp"

#include <algorithm>

#include "common/base/settings_file.hpp"
#include "participant/data/csv/cells.hpp"

namespace hanse {
namespace {

constexpr std::int64_t kDay = 86'400;

/// From 1980 to 2200. Steps, milliseconds and 20240131 fall outside, and would keep every row or none.
bool is_date(std::int64_t time) { return time >= 3652 * kDay && time < 84'006 * kDay; }

}  // namespace

CutOff read_cut_off(const Settings& table) {
  CutOff cut_off;
  table.read("maturity_days", cut_off.maturity_days);
  if (const auto text = table.find<std::string>("until")) {
    const auto moment = read_moment(*text).under<DateOrder>({});
    if (!moment || !is_date(moment->utc())) table.reject("until", "is not a date: write it like 2024-01-31");
    cut_off.until = moment->utc() + (text->find(':') == std::string::npos ? kDay - 1 : 0);
  }
  return cut_off;
}

Table mature_rows(Table table, const CutOff& cut_off, std::int64_t now) {
  if (!cut_off.until && !cut_off.maturity_days) return table;
  if (table.times.size() != table.size() || !std::ranges::all_of(table.times, is_date)) {
    fail("a date cut-off needs the schema to name a time column that holds dates, or seconds since 1970");
  }
  const std::int64_t last = std::min(cut_off.until.value_or(INT64_MAX),
                                     cut_off.maturity_days ? now - *cut_off.maturity_days * kDay : INT64_MAX);
  std::vector<std::uint16_t> too_recent(table.size());
  std::ranges::transform(table.times, too_recent.begin(), [&](std::int64_t time) { return time > last; });
  return std::move(deal(std::move(table), too_recent, 2).front());
}

}  // namespace hanse
