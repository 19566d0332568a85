// A plan's settings as flags. The plan must outlive the command.
#pragma once

#include <CLI/CLI.hpp>

#include "common/learn/plan.hpp"

namespace hanse::cli {

inline void add_plan_flag(CLI::App& command, const Setting& setting, Plan& plan) {
  const auto set = [&](const std::string& text) { setting.set(plan, text); };
  if (setting.is_switch) {
    command.add_flag_callback("--" + setting.name, [set] { set("true"); }, setting.help);
  } else {
    command.add_option_function<std::string>("--" + setting.name, set, setting.help)->default_str(setting.get(plan));
  }
}

}  // namespace hanse::cli
