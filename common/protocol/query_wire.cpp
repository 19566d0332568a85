// A query's byte form.
#include "common/protocol/query.hpp"
#include "common/protocol/wire.hpp"

namespace hanse {

void serialize(auto& archive, Feature& x) { archive(x.input, x.knots, x.values, x.missing); }
void serialize(auto& archive, Additive& x) { archive(x.intercept, x.terms); }
void serialize(auto& archive, Quadratic& x) { archive(x.features, x.matrix); }
void serialize(auto& archive, Sum& x) { archive(x.intercept, x.weights, x.parts); }
void serialize(auto& archive, Average& x) { archive(x.parts); }
void serialize(auto& archive, Cascade& x) { archive(x.cuts, x.parts); }
void serialize(auto& archive, Node& x) { archive(x.left, x.column, x.value, x.missing_right); }
void serialize(auto& archive, Trees& x) { archive(x.inputs, x.trees, x.shares, x.parts); }

void serialize(auto& archive, Scorer& x) {
  thread_local int depth = 0;
  const std::unique_ptr<int, void (*)(int*)> level(&++depth, [](int* counter) { --*counter; });
  if (depth > kDeepestScorer) throw cereal::Exception("its scorers are nested too deep");
  archive(x.form);
}

void serialize(auto& archive, Importance& x) { archive(x.tau, x.cap, x.metric); }
void serialize(auto& archive, PseudoLabels& x) { archive(x.teacher, x.genuine_under, x.fraud_from, x.weight, x.only); }
void serialize(auto& archive, Sieve& x) { archive(x.scorer, x.cuts); }
void serialize(auto& archive, Selection& x) { archive(x.rates, x.weights, x.importance, x.pseudo_labels, x.sieves); }
void serialize(auto& archive, Design& x) { archive(x.features, x.transform); }
void serialize(auto& archive, Moments& x) { archive(x.design, x.products, x.clip); }
void serialize(auto& archive, Gradient& x) { archive(x.design, x.scorer, x.curvature, x.clip, x.loss); }
void serialize(auto& archive, Axis& x) { archive(x.input, x.edges, x.levels, x.measure); }
void serialize(auto& archive, Histogram& x) { archive(x.axes, x.scorer, x.clip, x.residuals, x.parts, x.tree); }
void serialize(auto& archive, LocalFit& x) { archive(x.design, x.pilot, x.penalty, x.clip); }
void serialize(auto& archive, Query& x) { archive(x.run, x.sequence, x.purpose, x.fold, x.cost, x.selection, x.body); }

Bytes encode(const Query& query) { return to_wire(query); }

Query decode_query(std::string_view bytes) { return from_wire<Query>(bytes, "a query"); }

}  // namespace hanse
