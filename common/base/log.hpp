// A service's log: one JSON object a line on standard error. It is silent until a service turns it on.
#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>

namespace hanse {

using LogFields = std::initializer_list<std::pair<std::string_view, std::string_view>>;

void start_logging();

void log_info(std::string_view event, LogFields fields = {});
void log_warning(std::string_view event, LogFields fields = {});

}  // namespace hanse
