// Days and months as whole numbers, so that they can be subtracted and counted.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>

namespace hanse {

inline constexpr std::int64_t kSecondsInDay = 86'400;

/// Days since 1970. A time that is no date is brought within some 27,000 years.
inline int day_of(std::int64_t seconds) {
  constexpr std::int64_t kFurthest = 10'000'000;
  return static_cast<int>(std::clamp(seconds / kSecondsInDay - (seconds % kSecondsInDay < 0), -kFurthest, kFurthest));
}

/// Monday is 0.
inline int weekday_of(int day) { return ((day + 3) % 7 + 7) % 7; }
inline bool is_weekend(int day) { return weekday_of(day) >= 5; }

/// `month` counts from January of the year 0.
inline int first_day_of(int month) {
  using namespace std::chrono;
  return static_cast<int>(sys_days(year_month(year(0), January) / 1 + months(month)).time_since_epoch().count());
}

struct Date {
  int day = 0;       // Since 1970.
  int month = 0;     // Since January of the year 0.
  int of_month = 1;  // From 1.

  Date() = default;
  explicit Date(int since_1970) : day(since_1970) {
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day))};
    month = 12 * static_cast<int>(date.year()) + static_cast<int>(static_cast<unsigned>(date.month())) - 1;
    of_month = static_cast<int>(static_cast<unsigned>(date.day()));
  }

  int to_month_end() const { return first_day_of(month + 1) - 1 - day; }
};

inline std::string month_text(int month) { return fmt::format("{:04}-{:02}", month / 12, month % 12 + 1); }
inline std::string day_text(int day) {
  return fmt::format("{}-{:02}", month_text(Date(day).month), Date(day).of_month);
}

}  // namespace hanse
