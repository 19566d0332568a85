#include "common/model/behaviour.hpp"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>
#include <set>

#include "common/base/settings_file.hpp"
#include "common/model/schema.hpp"

namespace hanse {
namespace {

using Kind = BehaviourKind;

constexpr std::size_t kMostBehaviours = 1000;
constexpr std::array<std::pair<const char*, std::string Behaviour::*>, 3> kOptionalKeys{
    {{"window", &Behaviour::window}, {"of", &Behaviour::of}, {"by", &Behaviour::by}}};

bool takes_window(Kind kind) { return kind <= Kind::against_usual; }
bool takes_operand(Kind kind) {
  return kind == Kind::mean || kind == Kind::against_usual || kind == Kind::recurring || kind == Kind::formula;
}

void validate(const Behaviour& feature, const Schema& schema) {
  const auto refuse_unless = [&](bool taken, const std::string& value, std::string_view key) {
    if (!taken && !value.empty()) fail("its kind, {}, takes no `{}`: remove it", name_of(feature.kind), key);
  };
  refuse_unless(takes_window(feature.kind), feature.window, "window");
  refuse_unless(takes_operand(feature.kind), feature.of, "of");
  refuse_unless(feature.reads_other_rows(), feature.by, "by");
  feature.window_length();
  if (feature.kind == Kind::formula && feature.of.empty()) fail("it needs its arithmetic, as in of = \"a - b\"");
  if (feature.kind != Kind::formula && schema.time.empty()) fail("it needs a time column: name one (--time)");
  if (takes_operand(feature.kind) && feature.of.empty() && schema.amount.empty()) {
    fail("it needs an amount column: name one (--amount)");
  }
  if (feature.reads_other_rows() && schema.customer.empty() && feature.by.empty()) {
    fail("it reads a customer's other rows, so privacy must cover whole customers: name their column (--customer)");
  }
  std::vector<std::string> read = feature.operand(schema).columns();
  read.push_back(feature.by);
  if (std::ranges::contains(read, match_key(schema.label), match_key)) fail("it reads the label, which scoring lacks");
}

}  // namespace

bool Behaviour::needs_dates() const {
  return kind == Kind::recurring || kind == Kind::hour || kind == Kind::weekend ||
         (!window.empty() && window.back() > '9');
}

std::int64_t Behaviour::window_length() const {
  if (window.empty()) return INT64_MAX;
  constexpr std::array<std::pair<std::string_view, std::int64_t>, 6> kUnits{
      {{"", 1}, {"s", 1}, {"min", 60}, {"h", 3600}, {"d", 86'400}, {"w", 604'800}}};
  std::uint32_t count = 0;
  const char* unit = std::from_chars(window.data(), window.data() + window.size(), count).ptr;
  for (const auto& [word, seconds] : kUnits) {
    if (count > 0 && word == unit) return count * seconds;
  }
  fail("its window is '{}': write a whole number and s, min, h, d or w, as in 7d", window);
}

std::string Behaviour::operand_text(const Schema& schema) const {
  if (!takes_operand(kind)) return "0";
  return of.empty() ? "`" + schema.amount + "`" : of;
}

std::vector<Behaviour> usual_behaviours() {
  std::vector<Behaviour> features;
  for (const char* window : {"1d", "7d", "30d"}) {
    for (const Kind kind : {Kind::count, Kind::mean})
      features.push_back({fmt::format("{}_{}", name_of(kind), window), kind, window});
  }
  features.insert(features.end(), {{"amount_against_usual", Kind::against_usual, "90d"},
                                   {"seconds_since_last", Kind::since_last},
                                   {"in_series", Kind::recurring},
                                   {"hour_of_day", Kind::hour},
                                   {"on_weekend", Kind::weekend}});
  return features;
}

void validate_behaviours(const Schema& schema) {
  if (schema.features.size() > kMostBehaviours) {
    fail("the schema has {} features: the limit is {}", schema.features.size(), kMostBehaviours);
  }
  std::multiset<std::string> names{""};
  for (const Input& input : schema.inputs()) names.insert(match_key(input.name));
  for (const Behaviour& feature : schema.features) {
    try {
      if (names.count(match_key(feature.name)) > 1) fail("its name is empty, or a column or another feature has it");
      validate(feature, schema);
    } catch (const Error& error) {
      fail("the feature '{}' cannot be used: {}", feature.name, error.what());
    }
  }
}

void require_private_behaviours(const Schema& schema) {
  for (const Behaviour& feature : schema.features) {
    if (feature.by.empty() || match_key(feature.by) == match_key(schema.customer)) continue;
    fail(
        "the feature '{}' reads other customers' rows, by '{}', which no privacy guarantee covers: "
        "remove it from a private run",
        feature.name, feature.by);
  }
}

std::vector<Behaviour> read_behaviours(const Settings& file) {
  std::vector<Behaviour> features;
  for (const Settings& table : file.find<std::vector<Settings>>("feature").value_or(std::vector<Settings>())) {
    Behaviour& feature =
        features.emplace_back(Behaviour{table.require<std::string>("name"), table.require<Kind>("kind")});
    for (const auto& [key, member] : kOptionalKeys) table.read(key, feature.*member);
  }
  return features;
}

std::string to_toml(const Behaviour& behaviour) {
  std::string text =
      fmt::format("\n[[feature]]\nname = {}\nkind = \"{}\"\n", toml_string(behaviour.name), name_of(behaviour.kind));
  for (const auto& [key, member] : kOptionalKeys) {
    if (!(behaviour.*member).empty()) text += fmt::format("{} = {}\n", key, toml_string(behaviour.*member));
  }
  return text;
}

void to_json(nlohmann::json& json, const Behaviour& behaviour) {
  json = {{"name", behaviour.name}, {"kind", name_of(behaviour.kind)}};
  for (const auto& [key, member] : kOptionalKeys) json[key] = behaviour.*member;
}

void from_json(const nlohmann::json& json, Behaviour& behaviour) {
  behaviour = {json.at("name"), parse_name<Kind>(json.at("kind").get<std::string>(), "a feature's kind")};
  for (const auto& [key, member] : kOptionalKeys) behaviour.*member = json.value(key, "");
}

}  // namespace hanse
