#include "participant/baseline.hpp"

#include "common/base/stop.hpp"
#include "common/learn/federated.hpp"

namespace hanse {

std::vector<Estimate> ExactSource::ask(std::vector<Query> batch) {
  std::vector<Estimate> estimates(batch.size());
  for (const Silo* silo : silos_) {
    stop_if_asked();
    std::vector<Question> questions;
    for (const Query& query : batch) {
      check(query, silo->schema());
      questions.push_back({&query, coins_()});
    }
    auto sums = unbounded_sums(*silo, questions);
    for (std::size_t q = 0; q < batch.size(); ++q) estimates[q].add(std::move(sums[q]), 0);
  }
  return estimates;
}

Model train_without_noise(std::span<const Silo* const> silos, const Recipe& recipe, std::uint64_t seed) {
  ExactSource source(silos, seed);
  Inquiry inquiry(source, std::nullopt);
  const Schema& schema = silos.front()->schema();
  Recipe pooled = recipe;
  pooled.share = Share::gradients;  // Rows in one place give one fit, and there are no banks' fits to average.
  Trained trained = train_by_method(inquiry, schema, pooled);
  return {.schema = schema, .scorer = std::move(trained.scorer), .threshold = trained.threshold};
}

}  // namespace hanse
