// Trees and cascades cut on scores, where the last bit decides a row's side. So each scorer here repeats the float
// operations of common/model/scorer.cpp and common/simd/kernels.cpp in their order.
#include "app/export/onnx.hpp"

#include <fmt/format.h>

#include "app/export/onnx_inputs.hpp"
#include "common/base/digest.hpp"
#include "common/model/score_limits.hpp"
#include "common/simd/tails.hpp"

namespace hanse {
namespace {

using onnx::Integers;
using onnx::Type;
using onnx::Value;

std::vector<onnx::Attribute> tree_attributes(const Tree& tree) {
  Integers nodes, columns, rights, lefts, missing_right, leaves;
  std::vector<float> cuts, weights;
  std::vector<std::string> modes;
  for (const Node& node : tree) {
    if (node.is_leaf()) {
      leaves.push_back(std::ssize(nodes));
      weights.push_back(node.value);
    }
    nodes.push_back(std::ssize(nodes));
    modes.emplace_back(node.is_leaf() ? "LEAF" : "BRANCH_GTE");
    columns.push_back(node.is_leaf() ? 0 : node.column);
    cuts.push_back(node.value);
    lefts.push_back(node.left);
    rights.push_back(node.is_leaf() ? 0 : node.left + 1);
    missing_right.push_back(node.missing_right ? 1 : 0);
  }
  return {{"n_targets", 1},
          {"nodes_treeids", Integers(nodes.size())},
          {"nodes_nodeids", nodes},
          {"nodes_modes", modes},
          {"nodes_featureids", columns},
          {"nodes_values", cuts},
          {"nodes_truenodeids", rights},
          {"nodes_falsenodeids", lefts},
          {"nodes_missing_value_tracks_true", missing_right},
          {"target_treeids", Integers(leaves.size())},
          {"target_ids", Integers(leaves.size())},
          {"target_nodeids", leaves},
          {"target_weights", weights}};
}

/// Every value here has a row for each of the data's, and one column unless it says otherwise.
class Translation {
 public:
  Translation(onnx::Graph& graph, onnx::Inputs& inputs) : graph_(graph), inputs_(inputs) {}

  Value log_odds(const Scorer& scorer) {
    return std::visit([this](const auto& form) { return translate(form); }, scorer.form);
  }

  /// From floats to doubles.
  Value probability(const Value& log_odds) {
    const Value one = graph_.scalar(1.0);
    return apply("Div", one, apply("Add", one, apply("Exp", apply("Neg", wide(log_odds)))));
  }

 private:
  Value apply(std::string_view operation, const auto&... operands) { return graph_.node(operation, {operands...}); }
  Value number(float value) { return graph_.scalar(value); }
  Value wide(const Value& value) { return graph_.cast(value, Type::float64); }
  Value narrow(const Value& value) { return graph_.cast(value, Type::float32); }
  Value clip(const Value& value, float low, float high) { return apply("Clip", value, number(low), number(high)); }
  Value bounded(const Value& value) { return clip(value, -kMostValue, kMostValue); }
  Value side_by_side(const std::vector<Value>& columns) { return graph_.node("Concat", columns, {{"axis", 1}}); }
  Value look_up(const std::vector<float>& table, const Value& index) {
    return apply("Gather", graph_.vector(table), index);
  }

  /// ONNX has no fused multiply-add, but a double holds the product of two floats exactly.
  Value multiply_add(const Value& a, const Value& b, const Value& c) {
    return narrow(apply("Add", apply("Mul", wide(a), wide(b)), wide(c)));
  }

  Value translate(const Feature& feature) {
    const auto& [input, knots, values, missing] = feature;
    const Value x = inputs_[input];
    if (knots.empty()) return look_up(values, graph_.cast(x, Type::int64));
    std::vector<float> slopes(knots.size());
    for (std::size_t k = 0; k + 1 < knots.size(); ++k) {
      slopes[k] = (values[k + 1] - values[k]) / (knots[k + 1] - knots[k]);
    }
    std::vector<float> later = knots;
    later.front() = NAN;  // Which no number passes.
    const Value passed = graph_.cast(apply("GreaterOrEqual", x, graph_.vector(later)), Type::float32);
    const Value knot = graph_.cast(apply("ReduceSum", passed, graph_.vector(Integers{1})), Type::int64);
    const Value along = apply("Sub", clip(x, knots.front(), knots.back()), look_up(knots, knot));
    return apply("Where", apply("IsNaN", x), number(missing),
                 multiply_add(along, look_up(slopes, knot), look_up(values, knot)));
  }

  Value translate(const Additive& additive) {
    Value sum = inputs_.filled(additive.intercept);
    for (const Feature& term : additive.terms) sum = apply("Add", sum, translate(term));
    return sum;
  }

  Value translate(const Quadratic& quadratic) {
    std::vector<Value> x{inputs_.filled(1)};
    for (const Feature& feature : quadratic.features) x.push_back(translate(feature));
    Value image = number(0);  // Ax, with a column for each of x's.
    for (std::size_t j = 0; j < x.size(); ++j) {
      std::vector<float> column(x.size());
      for (std::size_t k = 0; k < x.size(); ++k) column[k] = quadratic.matrix[k * x.size() + j];
      image = multiply_add(graph_.vector(column), x[j], image);
    }
    Value sum = number(0);
    for (std::int64_t j = 0; j < std::ssize(x); ++j) {
      const Value coordinate = graph_.node("Gather", {image, graph_.vector(Integers{j})}, {{"axis", 1}});
      sum = apply("Add", sum, apply("Mul", x[j], coordinate));
    }
    return bounded(sum);
  }

  Value translate(const Sum& sum) {
    Value total = inputs_.filled(sum.intercept);
    for (std::size_t k = 0; k < sum.parts.size(); ++k) {
      total = bounded(apply("Add", total, apply("Mul", number(sum.weights[k]), log_odds(sum.parts[k]))));
    }
    return total;
  }

  Value translate(const Average& average) {
    Value fraud = graph_.scalar(0.0);
    Value genuine = fraud;
    for (const Scorer& part : average.parts) {
      const Value own = clip(log_odds(part), -simd::kSurestLogOdds, simd::kSurestLogOdds);
      fraud = apply("Add", fraud, probability(own));
      genuine = apply("Add", genuine, probability(apply("Neg", own)));
    }
    return narrow(apply("Log", apply("Div", fraud, genuine)));
  }

  Value translate(const Cascade& cascade) {
    Value result = apply("Max", log_odds(cascade.parts.back()), number(kSurvivorFloor));
    for (std::size_t stage = cascade.cuts.size(); stage-- > 0;) {
      const Value part = log_odds(cascade.parts[stage]);
      const float cut = cascade.cuts[stage];
      const float band = dropped_band(cascade.cuts.size() - stage);
      const Value dropped = apply("Add", number(band), apply("Div", number(1), apply("Sub", number(1 + cut), part)));
      result = apply("Where", apply("Less", part, number(cut)), dropped, result);
    }
    return result;
  }

  // An operator for each tree, since a runtime may add up the trees of one operator in any order.
  Value translate(const Trees& trees) {
    const auto columns = [&] {
      std::vector<Value> each;
      each.reserve(trees.inputs.size() + trees.parts.size());
      for (const std::uint32_t input : trees.inputs) each.push_back(inputs_[input]);
      for (const Scorer& part : trees.parts) each.push_back(log_odds(part));
      return side_by_side(each);
    };
    Value table;
    Value sum = inputs_.filled(0);
    for (const Tree& tree : trees.trees) {
      if (table.empty() && !tree[0].is_leaf()) table = columns();
      sum = apply("Add", sum,
                  tree[0].is_leaf() ? number(tree[0].value)
                                    : graph_.node("ml.TreeEnsembleRegressor", {table}, tree_attributes(tree)));
    }
    if (!trees.shares) return bounded(sum);
    const Value share = wide(clip(sum, kLeastShare, 1 - kLeastShare));
    return narrow(apply("Log", apply("Div", share, apply("Sub", graph_.scalar(1.0), share))));
  }

  onnx::Graph& graph_;
  onnx::Inputs& inputs_;
};

std::map<std::string, std::string> metadata_of(const Model& model) {
  std::map<std::string, std::string> metadata{{"model_sha256", to_hex(sha256(to_text(model)))},
                                              {"origin", std::string(name_of(model.origin))},
                                              {"threshold", fmt::to_string(model.threshold)}};
  if (!model.guarantee) return metadata;
  const auto [epsilon, delta, mechanism, unit, honest] = *model.guarantee;
  metadata.insert({{"epsilon", fmt::to_string(epsilon)},
                   {"delta", fmt::to_string(delta)},
                   {"mechanism", std::string(name_of(mechanism))},
                   {"unit", std::string(name_of(unit))},
                   {"honest", fmt::to_string(honest)}});
  return metadata;
}

}  // namespace

OnnxModel to_onnx(const Model& model) {
  onnx::Graph graph;
  onnx::Inputs inputs(graph, model.schema);
  Translation translation(graph, inputs);
  const Value score =
      graph.node("Squeeze", {translation.probability(translation.log_odds(model.scorer)), graph.vector(Integers{1})});
  const Value flag = graph.node("GreaterOrEqual", {score, graph.scalar(model.threshold)});
  const std::string scores = "the probability of fraud";
  const std::string flags = fmt::format("whether that is at least {:.6g}", model.threshold);
  std::string description =
      fmt::format("Inputs, each a vector with one entry a row:\n{}Outputs:\n", inputs.description());
  description += fmt::format("  {} (double): {}\n", graph.output("score", score, Type::float64, scores), scores);
  description += fmt::format("  {} (bool): {}\n", graph.output("flag", flag, Type::boolean, flags), flags);
  if (model.origin != Origin::federation) {
    description += "This model comes from data held in one place. It is not a private release.\n";
  }
  return {graph.file(description, metadata_of(model)), description};
}

}  // namespace hanse
