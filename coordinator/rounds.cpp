#include "coordinator/rounds.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "common/privacy/noise_share.hpp"

namespace hanse {
namespace {

Bytes content_of(Query query) {
  query.run = query.sequence = 0;
  query.cost = {};
  return encode(query);
}

Spending spending_of(const Query& query) { return {query.purpose, query.fold, query.cost}; }

}  // namespace

Rounds::Rounds(const Sweep& sweep, const Allotment& allotment, Consortium& banks)
    : sweep_(&sweep), allotment_(&allotment), banks_(&banks), records_(allotment.runs.back().run + 1) {}

std::vector<Estimate> Rounds::ask(std::span<const Query> batch) {
  const std::vector<std::size_t> origins = origins_of(batch);
  std::vector<Query> masked;
  std::vector<Query> apart;
  std::vector<std::size_t> places(batch.size());
  for (std::size_t q = 0; q < batch.size(); ++q) {
    const Query& query = batch[q];
    records_[query.run].spending.push_back(spending_of(query));
    if (origins[q] != q) continue;
    records_[query.run].paid_to_train |= query.fold == Fold::train;
    std::vector<Query>& asked = is_masked(query) ? masked : apart;
    places[q] = asked.size();
    asked.push_back(query);
    spending_.push_back(spending_of(query));
  }
  const auto sums = masked.empty() ? std::vector<MaskedSum>() : ask_masked(masked);
  const auto answers = apart.empty() ? std::vector<BankAnswers>() : banks_->ask(apart);
  answering_ = apart.empty() ? sums.back().banks.size() : answers.size();
  std::vector<Estimate> estimates;
  estimates.reserve(batch.size());
  for (std::size_t q = 0; q < batch.size(); ++q) {
    const Query& origin = batch[origins[q]];
    const std::size_t place = places[origins[q]];
    estimates.push_back(is_masked(origin) ? estimate(batch[q], origin, sums[place])
                                          : estimate(batch[q], origin, answers, place));
  }
  return estimates;
}

// Where banks share coefficients, training is planned for the local fits, which have the whole noise.
Turnout Rounds::turnout(std::uint32_t run) const {
  const auto whole = static_cast<double>(answering_);
  const double shared = whole / honest_;
  return {answering_, {allotment_->recipe_of(run).share == Share::coefficients ? whole : shared, shared, whole}};
}

// Where a federation's runs of one method and repeat ask the same of the training rows, only the largest budget pays.
std::vector<std::size_t> Rounds::origins_of(std::span<const Query> batch) const {
  std::vector<std::size_t> origins(batch.size());
  std::iota(origins.begin(), origins.end(), 0);
  if (allotment_->groundwork.empty()) return origins;
  std::map<std::tuple<std::uint32_t, std::uint32_t, Bytes>, std::vector<std::size_t>> alike;
  for (std::size_t q = 0; q < batch.size(); ++q) {
    const Query& query = batch[q];
    if (query.fold != Fold::train || allotment_->is_groundwork(query.run)) continue;
    const RunAllotment& run = allotment_->at(query.run);
    if (mechanism_of(query.cost) == Mechanism::laplace) alike[{run.method, run.repeat, content_of(query)}].push_back(q);
  }
  for (const auto& [key, queries] : alike) {
    const std::size_t largest = std::ranges::max(queries, {}, [&](std::size_t q) { return batch[q].cost; });
    for (const std::size_t q : queries) origins[q] = largest;
  }
  return origins;
}

// Each bank's own answer is needed for its metrics, for its local fit, and for the counts that weigh the fits.
bool Rounds::is_masked(const Query& query) const {
  const bool weighs_fits =
      query.purpose == Purpose::scaling && allotment_->recipe_of(query.run).share == Share::coefficients;
  return sweep_->plan.secure_aggregation && query.fold != Fold::test && query.kind() != QueryKind::local_fit &&
         !weighs_fits;
}

std::vector<MaskedSum> Rounds::ask_masked(std::span<const Query> batch) {
  std::vector<MaskedSum> sums = banks_->ask_masked(batch);
  for (std::size_t q = 0; q < batch.size(); ++q) {
    for (const Masked& attempt : sums[q].given_up) {  // The missing answers may yet arrive, so these count too.
      note_masking(attempt.banks, attempt.honest);
      spending_.push_back(spending_of(batch[q]));
      ++aggregation_->retries;
    }
    note_masking(sums[q].banks.size(), sums[q].honest);
  }
  honest_ = sums.back().honest;
  return sums;
}

// The banks that have left may be the honest ones, so each adds one to the number that a round needs.
void Rounds::note_masking(std::size_t banks, std::uint32_t honest) {
  if (!aggregation_) aggregation_ = Aggregation{.banks = banks};
  const auto absent = static_cast<std::uint32_t>(aggregation_->banks - banks);
  aggregation_->honest = std::max(aggregation_->honest, honest > 1 ? honest + absent : 1);
}

/// In real units. An answer to a dearer query gets the noise that turns one whole draw of that one's into this one's.
std::vector<double> Rounds::values_of(const Answer& answer, const Query& query, const Query& origin,
                                      std::string_view bank) const {
  const Shape shape = shape_of(query);
  std::vector<double> values(answer.values.begin(), answer.values.end());
  if (&query != &origin) {
    const Noise noise(shape.sensitivity, query.cost);
    const Noise drawn(shape.sensitivity, origin.cost);
    Random random = Random::seeded(fmt::format("{} {} {} {}", sweep_->seed, query.run, query.sequence, bank));
    for (double& value : values) value += static_cast<double>(noise.top_up(drawn, random));
  }
  for (double& value : values) value *= shape.step;
  return values;
}

Estimate Rounds::estimate(const Query& query, const Query& origin, std::span<const BankAnswers> answers,
                          std::size_t place) {
  const Shape shape = shape_of(query);
  const double variance = Noise(shape.sensitivity, query.cost).variance() * shape.step * shape.step;
  Estimate estimate;
  std::vector<std::string> banks;
  for (const BankAnswers& bank : answers) {
    estimate.add(values_of(bank.answers[place], query, origin, bank.bank), variance);
    banks.push_back(bank.bank);
  }
  note_banks(query, std::move(banks));
  return estimate;
}

// The honest banks' shares are one whole draw, so a sum is topped up once.
Estimate Rounds::estimate(const Query& query, const Query& origin, const MaskedSum& masked) {
  const Shape shape = shape_of(query);
  const double shares = NoiseShare(shape.sensitivity, origin.cost, masked.honest).variance() * masked.banks.size();
  const double added =
      Noise(shape.sensitivity, query.cost).variance() - Noise(shape.sensitivity, origin.cost).variance();
  note_banks(query, masked.banks);
  return {.sum = values_of(masked.sum, query, origin, ""), .variance = (shares + added) * shape.step * shape.step};
}

void Rounds::note_banks(const Query& query, std::vector<std::string> banks) {
  Record& record = records_[query.run];
  if (query.fold != Fold::test) record.banks.insert(banks.begin(), banks.end());
  record.last_banks = std::move(banks);
}

}  // namespace hanse
