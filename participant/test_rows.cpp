#include "participant/test_rows.hpp"

#include <algorithm>
#include <memory>

#include "participant/local/examples.hpp"

namespace hanse {
namespace {

Table labelled_rows(Table table) {
  if (!std::ranges::contains(table.labels, Label::unlabelled)) return table;
  std::vector<std::uint16_t> part(table.size());
  std::ranges::transform(table.labels, part.begin(), [](Label label) { return label == Label::unlabelled; });
  return std::move(deal(std::move(table), part, 2).front());
}

std::vector<Fraud> frauds_of(const Table& table) {
  std::vector<Fraud> frauds;
  for (std::uint32_t row = 0; row < table.size(); ++row) {
    if (table.labels[row] != Label::fraud) continue;
    const bool has_amount = !table.amounts.empty() && !std::isnan(table.amounts[row]);
    frauds.push_back({row, has_amount ? std::abs(table.amounts[row]) : 0});  // Some banks write debits as negative.
  }
  return frauds;
}

}  // namespace

TestRows::TestRows(std::vector<Table> banks) : banks_(std::move(banks)) {
  for (Table& bank : banks_) {
    bank = labelled_rows(std::move(bank));
    frauds_.push_back(frauds_of(bank));
    size_ += bank.size();
  }
}

Evaluation TestRows::evaluate(const Model& model, double alert_rate) const {
  const auto log_odds = std::make_unique_for_overwrite<float[]>(size_);
  std::vector<ScoredRows> scored;
  float* next = log_odds.get();
  for (std::size_t bank = 0; bank < banks_.size(); ++bank) {
    const std::span scores(next, banks_[bank].size());
    score(model.scorer, banks_[bank].rows(), scores);
    scored.push_back({scores, frauds_[bank]});
    next += scores.size();
  }
  return evaluate_log_odds(scored, model.threshold, alert_rate);
}

Metrics TestRows::measure(std::size_t bank, const Model& model, double alert_rate) const {
  const std::vector<float> scores = scores_of(model.scorer, banks_.at(bank).rows());
  return evaluate_log_odds(std::array{ScoredRows{scores, frauds_[bank]}}, model.threshold, alert_rate).pooled.metrics;
}

}  // namespace hanse
