#include "common/model/model.hpp"

#include <nlohmann/json.hpp>

#include "common/base/files.hpp"

namespace hanse {
namespace {

using Json = nlohmann::json;
constexpr int kVersion = 1;
constexpr std::string_view kFormat = "hanse-model";

/// The library would cast any number, so that 1.5 or 2³² + 1 became 1.
std::uint32_t whole_number(const Json& json) {
  if (json.is_number_unsigned() && json.get<std::uint64_t>() <= UINT32_MAX) return json;
  fail("it has {} in place of a whole number below 2³²", json.is_number() ? json.dump() : json.type_name());
}

class ScorerFile {
 public:
  explicit ScorerFile(const Schema& schema) : inputs_(schema.inputs()) {}

  Json write(const Scorer& scorer) const {
    return std::visit(
        [&](const auto& form) {
          Json json = write_form(form);
          if constexpr (requires { form.parts; }) {
            json["parts"] = Json::array();
            for (const Scorer& part : form.parts) json["parts"].push_back(write(part));
          }
          return json;
        },
        scorer.form);
  }

  Scorer read(const Json& json, int depth) const {
    if (depth > kDeepestScorer) fail("scorers are nested more than {} deep", kDeepestScorer);
    const std::string kind = json.at("kind");
    if (kind == "additive") return {Additive{json.at("intercept"), read_features(json.at("terms"))}};
    if (kind == "quadratic") return {Quadratic{read_features(json.at("features")), json.at("matrix")}};
    std::vector<Scorer> parts;
    for (const Json& part : json.at("parts")) parts.push_back(read(part, depth + 1));
    if (kind == "sum") return {Sum{json.at("intercept"), json.at("weights"), std::move(parts)}};
    if (kind == "average") return {Average{std::move(parts)}};
    if (kind == "cascade") return {Cascade{json.at("cuts"), std::move(parts)}};
    if (kind == "trees") return {read_trees(json, std::move(parts))};
    fail("'{}' is not a kind of scorer", kind);
  }

  const std::vector<Input>& inputs() const { return inputs_; }

 private:
  Json write_feature(const Feature& feature) const {
    Json json{{"input", inputs_.at(feature.input).name}, {"values", feature.values}};
    if (!feature.knots.empty()) json.update({{"knots", feature.knots}, {"missing", feature.missing}});
    return json;
  }

  std::uint32_t read_input(const Json& json) const { return input_named(json.at("input")); }

  std::uint32_t input_named(const std::string& name) const {
    const auto input = std::ranges::find(inputs_, name, &Input::name);
    if (input == inputs_.end()) fail("the schema has no input '{}'", name);
    return static_cast<std::uint32_t>(input - inputs_.begin());
  }

  Feature read_feature(const Json& json) const {
    return {read_input(json), json.value("knots", std::vector<float>{}), json.at("values"),
            json.value("missing", 0.0F)};
  }

  // A leaf is its value. A split is [column, cut, whether missing values go right, left child].
  Trees read_trees(const Json& json, std::vector<Scorer> parts) const {
    Trees trees{.shares = json.at("shares"), .parts = std::move(parts)};
    for (const Json& name : json.at("inputs")) trees.inputs.push_back(input_named(name));
    for (const Json& nodes : json.at("trees")) {
      Tree& tree = trees.trees.emplace_back();
      for (const Json& node : nodes) {
        tree.push_back(node.is_array()
                           ? Node{whole_number(node.at(3)), whole_number(node.at(0)), node.at(1), node.at(2)}
                           : Node{.value = node});
      }
    }
    return trees;
  }

  Json write_form(const Trees& trees) const {
    Json json{{"kind", "trees"}, {"shares", trees.shares}, {"inputs", Json::array()}, {"trees", Json::array()}};
    for (const std::uint32_t input : trees.inputs) json["inputs"].push_back(inputs_.at(input).name);
    for (const Tree& tree : trees.trees) {
      Json& nodes = json["trees"].emplace_back();
      for (const Node& node : tree) {
        nodes.push_back(node.is_leaf() ? Json(node.value)
                                       : Json{node.column, node.value, node.missing_right, node.left});
      }
    }
    return json;
  }

  std::vector<Feature> read_features(const Json& json) const {
    std::vector<Feature> features;
    for (const Json& feature : json) features.push_back(read_feature(feature));
    return features;
  }

  Json write_features(std::span<const Feature> features) const {
    Json json = Json::array();
    for (const Feature& feature : features) json.push_back(write_feature(feature));
    return json;
  }

  Json write_form(const Additive& additive) const {
    return {{"kind", "additive"}, {"intercept", additive.intercept}, {"terms", write_features(additive.terms)}};
  }
  Json write_form(const Quadratic& quadratic) const {
    return {{"kind", "quadratic"}, {"features", write_features(quadratic.features)}, {"matrix", quadratic.matrix}};
  }
  static Json write_form(const Sum& sum) {
    return {{"kind", "sum"}, {"intercept", sum.intercept}, {"weights", sum.weights}};
  }
  static Json write_form(const Average& /*average*/) { return {{"kind", "average"}}; }
  static Json write_form(const Cascade& cascade) { return {{"kind", "cascade"}, {"cuts", cascade.cuts}}; }

  std::vector<Input> inputs_;
};

Json write_guarantee(const Guarantee& guarantee) {
  return {{"epsilon", guarantee.epsilon},
          {"delta", guarantee.delta},
          {"mechanism", name_of(guarantee.mechanism)},
          {"unit", name_of(guarantee.unit)},
          {"honest", guarantee.honest}};
}

Guarantee read_guarantee(const Json& json) {
  return {json.at("epsilon"), json.at("delta"),
          parse_name<Mechanism>(json.at("mechanism").get<std::string>(), "the mechanism"),
          parse_name<Unit>(json.at("unit").get<std::string>(), "the unit"), whole_number(json.at("honest"))};
}

Model read_model(const Json& json) {
  if (!json.is_object() || json.value("format", "") != kFormat) fail("it is not a Hanse model");
  if (const std::uint32_t version = whole_number(json.at("version")); version != kVersion) {
    fail("its format is version {} and this program reads version {}: upgrade Hanse", version, kVersion);
  }
  Model model{.schema = json.at("schema"),
              .threshold = json.at("threshold"),
              .origin = parse_name<Origin>(json.at("origin").get<std::string>(), "the origin"),
              .banks = json.at("banks")};
  if (!json.at("guarantee").is_null()) model.guarantee = read_guarantee(json.at("guarantee"));
  const ScorerFile file(model.schema);
  model.scorer = file.read(json.at("scorer"), 1);
  check(model.scorer, file.inputs());
  if (!(model.threshold >= 0 && model.threshold <= 1)) fail("the threshold {} is no probability", model.threshold);
  return model;
}

}  // namespace

std::string to_text(const Model& model) {
  Json json{{"format", kFormat},
            {"version", kVersion},
            {"origin", name_of(model.origin)},
            {"guarantee", model.guarantee ? write_guarantee(*model.guarantee) : Json()},
            {"banks", model.banks},
            {"schema", model.schema},
            {"threshold", model.threshold},
            {"scorer", ScorerFile(model.schema).write(model.scorer)}};
  if (model.origin != Origin::federation) {
    json["notice"] = "This model comes from data held in one place. It is not a private release.";
  }
  return json.dump() + '\n';
}

Model parse_model(std::string_view text, std::string_view source) try {
  return read_model(Json::parse(text));
} catch (const std::exception& error) {
  fail("cannot use the model {}: {}", source, error.what());
}

Model load_model(const std::filesystem::path& path) { return parse_model(read_file(path), path.string()); }

}  // namespace hanse
