// A point in time, and the one form in which logs and receipts write it.
#pragma once

#include <chrono>
#include <string>

namespace hanse {

using Moment = std::chrono::sys_time<std::chrono::microseconds>;
Moment moment_now();
/// Such as 2027-01-02T14:34:21.000000Z.
std::string to_text(Moment moment);
Moment parse_moment(const std::string& text);

}  // namespace hanse
