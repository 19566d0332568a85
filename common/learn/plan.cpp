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

std::vector<std::string> words_of(std::string_view list) {
  std::vector<std::string> words;
  boost::split(words, list, [](char c) { return c == ','; });
  for (std::string& word : words) boost::trim(word);
  return words;
}

template <class T>
std::vector<T> with_rivals(T first, std::vector<T> rivals) {
  rivals.insert(rivals.begin(), first);
  return rivals;
}

void set_epsilons(Plan& plan, std::string_view text) {
  plan.epsilons.clear();
  for (const std::string& word : words_of(text)) {
    plan.epsilons.push_back(number_within(word, "epsilon", kLeastRunEpsilon, kMostEpsilon));
  }
  std::ranges::sort(plan.epsilons);
  if (const auto twice = std::ranges::adjacent_find(plan.epsilons); twice != plan.epsilons.end()) {
    fail("epsilon lists {} twice: use repeats to run a budget again", *twice);
  }
}

/// The member at the end of this path, which starts at a plan or at its recipe.
template <auto First, auto... Rest>
auto& member(auto& plan) {
  if constexpr (std::is_invocable_v<decltype(First), Plan>) {
    return plan.*First;
  } else {
    return ((plan.recipe.*First).*....*Rest);
  }
}

template <auto... Path>
Setting choice(std::string name, std::string_view help) {
  using Enum = std::remove_cvref_t<decltype(member<Path...>(std::declval<Plan&>()))>;
  static const std::string kName = std::move(name);
  return {.name = kName,
          .help = fmt::format("{}: {}", help, choices_of<Enum>()),
          .set = [](Plan& plan, std::string_view text) { member<Path...>(plan) = parse_name<Enum>(text, kName); },
          .get = [](const Plan& plan) { return std::string(name_of(member<Path...>(plan))); }};
}

/// A list whose first choice is the recipe's own.
template <auto Own, auto Others>
Setting choices(std::string name, std::string_view help) {
  using Enum = std::remove_cvref_t<decltype(member<Own>(std::declval<Plan&>()))>;
  static const std::string kName = std::move(name);
  const auto set = [](Plan& plan, std::string_view text) {
    std::vector<Enum> all;
    for (const std::string& word : words_of(text)) {
      all.push_back(parse_name<Enum>(word, kName));
      if (std::ranges::count(all, all.back()) > 1) fail("{} lists {} twice", kName, word);
    }
    plan.recipe.*Own = all.front();
    (plan.recipe.rivals.*Others).assign(all.begin() + 1, all.end());
  };
  const auto get = [](const Plan& plan) {
    std::string text(name_of(plan.recipe.*Own));
    for (const Enum rival : plan.recipe.rivals.*Others) text += fmt::format(",{}", name_of(rival));
    return text;
  };
  return {.name = kName,
          .help = fmt::format("{}: {}. A sweep compares several, separated by commas", help, choices_of<Enum>()),
          .set = set,
          .get = get};
}

template <auto... Path>
Setting number(std::string name, std::string_view help, double least, double most) {
  static const std::tuple kLimits(std::move(name), least, most);
  const auto set = [](Plan& plan, std::string_view text) {
    const auto& [setting, low, high] = kLimits;
    auto& value = member<Path...>(plan);
    if constexpr (std::is_same_v<decltype(value), double&>) {
      value = number_within(text, setting, low, high);
    } else {
      value = count_within(text, setting, low, high);
    }
  };
  return {.name = std::get<0>(kLimits), .help = std::string(help), .set = set, .get = [](const Plan& plan) {
            return fmt::to_string(member<Path...>(plan));
          }};
}

template <auto... Path>
Setting toggle(std::string name, std::string_view help) {
  static const std::string kName = std::move(name);
  const auto set = [](Plan& plan, std::string_view text) {
    if (text != "true" && text != "false") fail("{} is '{}': it must be true or false", kName, text);
    member<Path...>(plan) = text == "true";
  };
  return {.name = kName, .help = std::string(help), .is_switch = true, .set = set, .get = [](const Plan& plan) {
            return fmt::to_string(member<Path...>(plan));
          }};
}

}  // namespace

void check(const Recipe& recipe) {
  if (!recipe.rivals.models.empty() || !recipe.rivals.mechanisms.empty()) {
    fail("only hanse simulate and a training job compare models or mechanisms: name one here");
  }
  if (recipe.self_train && recipe.cascade) fail("self-train and cascade are separate methods: choose one");
  if (!recipe.self_train && recipe.self_training != SelfTraining{}) {
    fail("self-train-step, confidence, pick and gradual only apply to self-training: add self-train");
  }
  if (!recipe.cascade && recipe.multistage != Multistage{}) {
    fail("stages and undersamples only apply to the cascade: add cascade");
  }
  if (recipe.cascade && recipe.sampling != Sampling::automatic && recipe.sampling != Sampling::under) {
    fail("the cascade draws its own undersamples: leave out sampling");
  }
}

void check_private(const Recipe& recipe) {
  check(recipe);
  if (recipe.sampling == Sampling::smote) {
    fail(
        "sampling smote cannot be private: each synthetic row is made from several real ones, so one row could "
        "change many others' contributions. Use under or mvc, or hanse fit for a bank alone");
  }
  if (recipe.model == ModelKind::logistic) return;
  if (recipe.share == Share::coefficients) {
    fail("banks can share coefficients for logistic regression only: leave out share for {}", name_of(recipe.model));
  }
  if (recipe.model == ModelKind::forest || recipe.model == ModelKind::boosted) return;  // They start from one.
  if (recipe.sampling == Sampling::uniform || recipe.sampling == Sampling::mvc || recipe.sampling == Sampling::mmse) {
    fail("a private run has sampling {} for logistic regression only, with or without trees: use none or under for {}",
         name_of(recipe.sampling), name_of(recipe.model));
  }
}

std::vector<Plan> methods_of(const Plan& plan) {
  const Recipe& recipe = plan.recipe;
  std::vector<Plan> methods;
  for (const ModelKind model : with_rivals(recipe.model, recipe.rivals.models)) {
    for (const Mechanism mechanism : with_rivals(recipe.mechanism, recipe.rivals.mechanisms)) {
      Recipe& own = methods.emplace_back(plan).recipe;
      own.model = model;
      own.mechanism = mechanism;
      own.rivals = {};
    }
  }
  return methods;
}

void check_private(const Plan& plan) {
  for (const Plan& method : methods_of(plan)) check_private(method.recipe);
  if (plan.honest > 0 && !plan.secure_aggregation) {
    fail("honest only applies to secure aggregation: add secure-aggregation");
  }
}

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
      choices<&Recipe::model, &Rivals::models>("model", "The kind of model"),
      choice<&Recipe::share>("share", "What banks send, with noise"),
      choice<&Recipe::sampling>("sampling", "How a bank subsamples its rows"),
      choices<&Recipe::mechanism, &Rivals::mechanisms>("mechanism", "The noise"),
      number<&Recipe::delta>("delta", "The delta of the guarantee under Gaussian noise", 1e-30, 1e-3),
      toggle<&Plan::secure_aggregation>("secure-aggregation",
                                        "Mask the banks' answers, so that each adds only a share of the noise"),
      number<&Plan::honest>("honest", "How many banks each simulated bank assumes honest: 0 is all but one", 0, 1000),
      toggle<&Recipe::self_train>("self-train", "Learn from the rows with an empty label too"),
      number<&Recipe::self_training, &SelfTraining::step>(
          "self-train-step", "The share of the unlabelled rows that each iteration adopts", 0.001, 1),
      number<&Recipe::self_training, &SelfTraining::confidence>(
          "confidence", "The least max(p, 1 - p) of a row that self-training adopts", 0.5, 0.999999),
      choice<&Recipe::self_training, &SelfTraining::selection>("pick", "Where the most confident rows are sought"),
      toggle<&Recipe::self_training, &SelfTraining::gradual>("gradual", "Weigh adopted rows by i / I in iteration i"),
      toggle<&Recipe::cascade>("cascade", "Train a multistage cascade of undersampled ensembles"),
      number<&Recipe::multistage, &Multistage::stages>("stages", "The most stages: 1 is plain bagging", 1, 32),
      number<&Recipe::multistage, &Multistage::undersamples>("undersamples", "Undersamples in each stage", 1, 100),
      {.name = "alert-rate",
       .help = "The share of rows that investigators can review",
       .set = [](Plan& plan, std::string_view text) { plan.alert_rate = number_within(text, "alert-rate", 1e-9, 1); },
       .get = [](const Plan& plan) { return fmt::to_string(plan.alert_rate); }},
  };
  return kSettings;
}

}  // namespace hanse
