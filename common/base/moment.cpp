#include "common/base/moment.hpp"

#include <fmt/format.h>

#include <charconv>
#include <ctime>

#include "common/base/error.hpp"

namespace hanse {

Moment moment_now() { return std::chrono::floor<Moment::duration>(std::chrono::system_clock::now()); }

std::string to_text(Moment moment) {
  const auto day = std::chrono::floor<std::chrono::days>(moment);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss time(moment - day);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()}, time.hours().count(), time.minutes().count(), time.seconds().count(),
                     time.subseconds().count());
}

Moment parse_moment(const std::string& text) {
  std::tm parts{};
  std::uint32_t fraction = 0;
  if (const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S.", &parts)) {
    std::from_chars(rest, text.c_str() + text.size(), fraction);
  }
  const Moment moment = std::chrono::sys_seconds(std::chrono::seconds(timegm(&parts))) + Moment::duration(fraction);
  if (to_text(moment) != text) fail("expected a time in UTC, found {:?}", text.substr(0, 40));
  return moment;
}

}  // namespace hanse
