// date::parse() needs a stream and a known format for each cell, and takes a microsecond; this takes any usual form.
#include <array>
#include <charconv>
#include <chrono>

#include "participant/data/csv/cells.hpp"

namespace hanse {
namespace {

constexpr std::array<std::string_view, 12> kMonths{"January",   "February", "March",    "April",
                                                   "May",       "June",     "July",     "August",
                                                   "September", "October",  "November", "December"};

/// One part of a date or time.
struct Part {
  int value = 0;
  int digits = 0;  // Zero for a month's name.
};

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}
  bool done() const { return rest_.empty(); }

  bool take(char byte) {
    if (!rest_.starts_with(byte)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool take(std::string_view word) {
    if (!same_word(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  Part digits(int most) {
    Part part;
    for (; part.digits < most && !done() && rest_[0] >= '0' && rest_[0] <= '9'; ++part.digits) {
      part.value = 10 * part.value + (rest_[0] - '0');
      rest_.remove_prefix(1);
    }
    return part;
  }

  std::optional<Part> date_part() {
    if (const Part part = digits(4); part.digits > 0) return part;
    if (rest_.size() < 3 || rest_[1] < 'A') return std::nullopt;
    for (int month = 0; month < 12; ++month) {
      if (take(kMonths[month]) || take(kMonths[month].substr(0, 3))) return Part{.value = month + 1};
    }
    return std::nullopt;
  }

  /// Zero where there is none.
  char date_separator() {
    for (const char mark : {'-', '/', '.', ' ', ','}) {
      if (take(mark)) return take(' ') ? ' ' : mark;
    }
    return 0;
  }

 private:
  std::string_view rest_;
};

std::optional<std::int64_t> midnight(Part year, Part month, Part day) {
  if ((year.digits != 2 && year.digits != 4) || month.digits > 2 || day.digits == 0 || day.digits > 2) return {};
  if (year.digits == 2) year.value += year.value < 69 ? 2000 : 1900;  // As POSIX has it.
  const auto date = std::chrono::year(year.value) / month.value / day.value;
  if (!date.ok()) return {};
  return std::chrono::sys_seconds(std::chrono::sys_days(date)).time_since_epoch().count();
}

Readings<std::int64_t> read_date(Scanner& text, bool year_first) {
  const auto first = text.date_part();
  const char mark = first ? text.date_separator() : 0;
  const auto second = mark != 0 ? text.date_part() : std::nullopt;
  if (!second || text.date_separator() != mark) return {};
  const auto third = text.date_part();
  if (!third) return {};
  const auto either_way = [](auto date) { return Readings<std::int64_t>{date, date}; };
  if (first->digits == 4 || year_first) return either_way(midnight(*first, *second, *third));
  if (first->digits == 0) return either_way(midnight(*third, *first, *second));
  if (second->digits == 0) return either_way(midnight(*third, *second, *first));
  // Short numbers with spaces or points between them are more often codes and versions.
  if (mark == ' ' || mark == ',' || (mark == '.' && third->digits == 2 && first->digits + second->digits < 4))
    return {};
  if (mark == '.') return either_way(midnight(*third, *second, *first));
  return {midnight(*third, *second, *first), midnight(*third, *first, *second)};
}

std::optional<std::int32_t> read_zone(Scanner& text) {
  if (text.done() || text.take('Z') || text.take("UTC") || text.take("GMT")) return 0;
  const int sign = text.take('-') ? -1 : static_cast<int>(text.take('+'));
  const Part hours = text.digits(2);
  text.take(':');
  const Part minutes = text.digits(2);
  if (sign == 0 || hours.digits != 2 || hours.value > 14 || minutes.value > 59) return {};
  return sign * (3600 * hours.value + 60 * minutes.value);
}

std::optional<DateTime> read_time_of_day(Scanner text) {
  Part hour = text.digits(2);
  if (hour.digits == 0 || !text.take(':')) return {};
  const Part minute = text.digits(2);
  const Part second = text.take(':') ? text.digits(2) : Part{.digits = 2};
  if (text.take('.') || text.take(',')) text.digits(9);
  text.take(' ');
  if (const bool afternoon = text.take("PM"); afternoon || text.take("AM")) {
    if (hour.value > 12) return {};
    hour.value = hour.value % 12 + (afternoon ? 12 : 0);
    text.take(' ');
  }
  const auto zone = read_zone(text);
  const bool valid =
      hour.value < 24 && minute.digits == 2 && minute.value < 60 && second.digits == 2 && second.value <= 60;
  if (!valid || !zone || !text.done()) return {};
  return DateTime{3600 * hour.value + 60 * minute.value + second.value, *zone};
}

}  // namespace

Readings<DateTime> read_moment(std::string_view cell, std::optional<DateOrder> order) {
  Scanner text(cell);
  if (const auto time = read_time_of_day(text)) return {time, time};
  const auto dates = read_date(text, order == DateOrder::ymd);
  if (!dates.any()) return {};
  std::optional<DateTime> time = DateTime{};
  if (!text.done()) time = text.take('T') || text.take(' ') || text.take(", ") ? read_time_of_day(text) : std::nullopt;
  const auto on = [&](std::optional<std::int64_t> date) {
    return date && time ? std::optional(DateTime{*date + time->local, time->zone}) : std::nullopt;
  };
  return {on(dates.first), on(dates.second)};
}

std::optional<DateTime> read_compact_date(std::string_view cell, std::optional<DateOrder> order) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(cell.begin(), cell.end(), number);
  if (error != std::errc() || end != cell.end() || number < 0) return {};
  if (cell.size() == 9 || cell.size() == 10) return DateTime{number};
  if (cell.size() != 6 && cell.size() != 8) return {};
  const int year_digits = static_cast<int>(cell.size()) - 4;
  // Eight digits with the year last have 19 or 20 where the month would be, so they never pass for year first.
  const bool year_first = order.value_or(DateOrder::ymd) == DateOrder::ymd ||
                          (year_digits == 4 && cell[4] < '2' && cell.substr(4, 2) != "19");
  Scanner text(cell);
  const Part first = text.digits(year_first ? year_digits : 2), second = text.digits(2), third = text.digits(4);
  const auto date = year_first                ? midnight(first, second, third)
                    : order == DateOrder::dmy ? midnight(third, second, first)
                                              : midnight(third, first, second);
  return date ? std::optional(DateTime{*date}) : std::nullopt;
}

}  // namespace hanse
