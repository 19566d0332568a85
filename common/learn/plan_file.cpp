#include "common/learn/plan_file.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace hanse {
namespace {

// A setting takes text, as from a flag, and a file may write it as a word, a number, a list or a switch.
std::string text_of(const Settings& file, const std::string& key, bool is_switch) {
  if (is_switch) return file.require<bool>(key) ? "true" : "false";
  try {
    return fmt::to_string(fmt::join(file.require<std::vector<double>>(key), ","));
  } catch (const Error&) {
    return fmt::to_string(fmt::join(file.require<std::vector<std::string>>(key), ","));
  }
}

}  // namespace

void read_plan(const Settings& table, Plan& plan) {
  const auto keys = table.keys();
  for (const Setting& setting : plan_settings()) {
    std::string key = setting.name;
    std::ranges::replace(key, '-', '_');  // As in every other key of a TOML file.
    if (!std::ranges::contains(keys, key)) continue;
    const std::string text = text_of(table, key, setting.is_switch);
    try {
      setting.set(plan, text);
    } catch (const Error& error) {
      table.reject(key, fmt::format("cannot be used: {}", error.what()));
    }
  }
}

}  // namespace hanse
