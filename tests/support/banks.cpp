#include "tests/support/banks.hpp"

#include <algorithm>

#include "participant/queries/sums.hpp"

namespace hanse::testing {

Banks::Banks(const Schema& schema, Table table, std::size_t count, FoldRule rule) : random_(Random::seeded(rule.key)) {
  std::vector<std::uint16_t> banks(table.size());
  for (std::size_t row = 0; row < banks.size(); ++row)
    banks[row] = (table.customers.empty() ? row : table.customers[row]) % count;
  for (Table& part : deal(std::move(table), banks, count)) {
    rule.key += '+';
    silos_.emplace_back(schema, std::move(part), rule);
  }
}

std::vector<BankAnswers> Banks::ask(std::span<const Query> batch) {
  asked.insert(asked.end(), batch.begin(), batch.end());
  std::vector<BankAnswers> all;
  for (const Silo& silo : silos_) {
    std::vector<Question> questions;
    for (const Query& query : batch) {
      check(query, silo.schema());
      questions.push_back({&query, random_()});
    }
    BankAnswers& bank = all.emplace_back(BankAnswers{.bank = "bank-" + std::to_string(all.size())});
    for (ExactSum& sum : bounded_sums(silo, questions)) {
      const Query& query = batch[bank.answers.size()];
      const Noise noise(shape_of(query).sensitivity, query.cost);
      for (std::int64_t& value : sum.values) value += noise.draw(random_);
      bank.answers.push_back({std::move(sum.values)});
    }
  }
  return all;
}

std::vector<const Silo*> Banks::silos() const {
  std::vector<const Silo*> silos(silos_.size());
  std::ranges::transform(silos_, silos.begin(), [](const Silo& silo) { return &silo; });
  return silos;
}

double average_precision(const Scorer& scorer, const Table& table) {
  std::vector<float> scores(table.size());
  score(scorer, table.rows(), scores);
  std::vector<float> frauds;
  for (std::size_t row = 0; row < scores.size(); ++row) {
    if (table.labels[row] == Label::fraud) frauds.push_back(scores[row]);
  }
  std::ranges::sort(frauds);
  std::vector<double> rows(frauds.size() + 1);  // By how many frauds score no higher.
  for (const float value : scores) ++rows[std::ranges::upper_bound(frauds, value) - frauds.begin()];
  for (std::size_t k = frauds.size(); k-- > 0;) rows[k] += rows[k + 1];
  double sum = 0;
  for (const float value : frauds) {
    const auto [first, last] = std::ranges::equal_range(frauds, value);
    sum += static_cast<double>(frauds.end() - first) / rows[last - frauds.begin()];
  }
  return sum / static_cast<double>(frauds.size());
}

}  // namespace hanse::testing
