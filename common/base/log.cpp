#include "common/base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <nlohmann/json.hpp>

namespace hanse {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("hanse", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})", spdlog::pattern_time_type::utc);
    made.set_level(spdlog::level::off);
    return made;
  }();
  return instance;
}

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

void write_line(spdlog::level::level_enum level, std::string_view event, LogFields fields) {
  if (!logger().should_log(level)) return;
  std::string members = "\"event\":" + json_string(event);
  for (const auto& [name, value] : fields) members += "," + json_string(name) + ":" + json_string(value);
  logger().log(level, spdlog::string_view_t(members));
}

}  // namespace

void start_logging() { logger().set_level(spdlog::level::info); }
void log_info(std::string_view event, LogFields fields) { write_line(spdlog::level::info, event, fields); }
void log_warning(std::string_view event, LogFields fields) { write_line(spdlog::level::warn, event, fields); }

}  // namespace hanse
