// solve DATA LABEL: prints the learner's features for each training row, then its noiseless, unclipped fit to them.
#include <fmt/format.h>

#include <numeric>

#include "common/learn/features.hpp"
#include "common/learn/logistic.hpp"
#include "participant/baseline.hpp"
#include "participant/data/inference.hpp"

int main(int /*argc*/, char** argv) try {
  using namespace hanse;
  Dataset data = infer_dataset({argv[1]}, {.label = argv[2]});
  const std::vector<Input> inputs = data.schema.inputs();
  const Silo silo(data.schema, std::move(data.table), {.key = "key"});
  ExactSource source(std::array{&silo}, 1);
  Inquiry inquiry(source, std::nullopt);
  const Scaling scaling = learn_scaling(inquiry, inputs, 1);
  std::vector<std::uint32_t> all(inputs.size());
  std::iota(all.begin(), all.end(), 0);
  Logistic fit{.sampling = Sampling::none, .counts = scaling.counts};
  for (const Candidate& one : learn_features(inquiry, 1, inputs, all, scaling)) fit.features.push_back(one.feature);
  fit.theta.resize(fit.features.size() + 1);
  centre(fit, fit.theta);
  descend(fit, inquiry, 0);

  const Table& table = silo.fold(Fold::train).table;
  for (std::size_t row = 0; row < table.size(); ++row) {
    std::vector<float> values(fit.features.size());
    for (std::size_t j = 0; j < values.size(); ++j) add(fit.features[j], table.rows().slice(row, 1), {&values[j], 1});
    fmt::print("{} {}\n", static_cast<int>(table.labels[row]), fmt::join(values, " "));
  }
  fmt::print("{}\n", fmt::join(fit.theta, " "));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
