#include "common/learn/plan_file.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace hanse {
namespace {

// A setting takes text, as from a flag, and a file may write it as a word, a number, a list or a switch.
std::string text_of(const Settings& file, const Setting& setting) {
  if (setting.is_switch) return file.require<bool>(setting.name) ? "true" : "false";
  try {
    return fmt::to_string(fmt::join(file.require<std::vector<double>>(setting.name), ","));
  } catch (const Error&) {
    return fmt::to_string(fmt::join(file.require<std::vector<std::string>>(setting.name), ","));
  }
}

}  // namespace

void read_plan(const Settings& table, Plan& plan) {
  const auto keys = table.keys();
  for (const Setting& setting : plan_settings()) {
    if (std::ranges::count(keys, setting.name) == 0) continue;
    const std::string text = text_of(table, setting);
    try {
      setting.set(plan, text);
    } catch (const Error& error) {
      table.reject(setting.name, fmt::format("cannot be used: {}", error.what()));
    }
  }
}

}  // namespace hanse
