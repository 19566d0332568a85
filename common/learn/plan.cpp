#include "common/learn/plan.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>

namespace hanse {
namespace {

double number_within(std::string_view text, std::string_view setting, double least, double most) {
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !(value >= least && value <= most)) {
    fail("{} is '{}': it must be a number from {} to {}", setting, text, least, most);
  }
  return value;
}

std::uint32_t count_within(std::string_view text, std::string_view setting, double least, double most) {
  const double value = number_within(text, setting, least, most);
  if (value != std::floor(value)) fail("{} is '{}': it must be a whole number", setting, text);
  return static_cast<std::uint32_t>(value);
}

void set_epsilons(Plan& plan, std::string_view text) {
  std::vector<std::string> words;
  boost::split(words, text, [](char c) { return c == ','; });
  plan.epsilons.clear();
  for (const std::string& word : words) {
    plan.epsilons.push_back(number_within(boost::trim_copy(word), "epsilon", kLeastRunEpsilon, kMostEpsilon));
  }
  std::ranges::sort(plan.epsilons);
  if (const auto twice = std::ranges::adjacent_find(plan.epsilons); twice != plan.epsilons.end()) {
    fail("epsilon lists {} twice: use repeats to run a budget again", *twice);
  }
}

template <auto Member>
Setting choice(std::string name, std::string_view help) {
  using Enum = std::remove_cvref_t<decltype(Recipe{}.*Member)>;
  static const std::string kName = std::move(name);
  return {.name = kName,
          .help = fmt::format("{}: {}", help, choices_of<Enum>()),
          .set = [](Plan& plan, std::string_view text) { plan.recipe.*Member = parse_name<Enum>(text, kName); },
          .get = [](const Plan& plan) { return std::string(name_of(plan.recipe.*Member)); }};
}

}  // namespace

const std::vector<Setting>& plan_settings() {
  static const std::vector<Setting> kSettings{
      {.name = "epsilon",
       .help = "Each run's total privacy budget, separated by commas",
       .set = set_epsilons,
       .get = [](const Plan& plan) { return fmt::format("{}", fmt::join(plan.epsilons, ",")); }},
      {.name = "repeats",
       .help = "Runs for each budget",
       .set = [](Plan& plan, std::string_view text) { plan.repeats = count_within(text, "repeats", 1, kMostRuns); },
       .get = [](const Plan& plan) { return fmt::to_string(plan.repeats); }},
      choice<&Recipe::model>("model", "The kind of model"),
      choice<&Recipe::share>("share", "What banks send, with noise"),
      choice<&Recipe::sampling>("sampling", "How a bank subsamples its rows"),
      choice<&Recipe::mechanism>("mechanism", "The noise"),
      {.name = "delta",
       .help = "The delta of the guarantee under Gaussian noise",
       .set = [](Plan& plan, std::string_view text) { plan.recipe.delta = number_within(text, "delta", 1e-30, 1e-3); },
       .get = [](const Plan& plan) { return fmt::to_string(plan.recipe.delta); }},
      {.name = "alert-rate",
       .help = "The share of rows that investigators can review",
       .set = [](Plan& plan, std::string_view text) { plan.alert_rate = number_within(text, "alert-rate", 1e-9, 1); },
       .get = [](const Plan& plan) { return fmt::to_string(plan.alert_rate); }},
  };
  return kSettings;
}

}  // namespace hanse
