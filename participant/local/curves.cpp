#include "participant/local/curves.hpp"

#include <algorithm>

#include "common/learn/features.hpp"
#include "participant/baseline.hpp"
#include "participant/local/sampling.hpp"

namespace hanse {
namespace {

// Of each class. Knots and weights of evidence need no more, and up to these the federation's learner tosses no coins.
constexpr std::array kSampled{3e4, 1e4};
constexpr double kRidge = 4;  // The features have unit variance where the classes meet.

}  // namespace

Basis curved_basis(const Examples& examples, const Schema& schema, bool single, std::uint64_t key) {
  const std::vector<Input> inputs = schema.inputs();
  Basis basis = indicators(examples.rows(), inputs);
  std::vector<std::uint32_t> numbers;
  for (std::uint32_t input = 0; input < inputs.size(); ++input) {
    if (inputs[input].levels.empty()) numbers.push_back(input);
  }
  if (numbers.empty()) return basis;
  Schema by_row = schema;
  by_row.customer.clear();
  const Silo silo(std::move(by_row), take(examples, pick_by_class(examples, kSampled, key)).table,
                  {.validation = 0, .test = 0});
  ExactSource source(std::array{&silo}, key);
  Inquiry inquiry(source, std::nullopt);
  const Scaling scaling = learn_scaling(inquiry, inputs, 0.1);
  for (Candidate& candidate : learn_features(inquiry, 0.1, inputs, numbers, scaling)) {
    const std::uint32_t input = candidate.feature.input;
    if (single && std::ranges::contains(basis.features, input, &Feature::input)) continue;
    basis.features.push_back(std::move(candidate.feature));
    basis.terms.push_back({.name = inputs[input].name, .ridge = kRidge});
  }
  return basis;
}

}  // namespace hanse
