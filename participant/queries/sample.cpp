#include "participant/queries/sample.hpp"

#include <algorithm>
#include <cmath>

#include "common/simd/routing.hpp"

namespace hanse {
namespace {

constexpr std::size_t kSampleRows = 512;

template <class T>
T* room_for(std::vector<T>& buffer, std::size_t size) {
  if (buffer.size() < size) buffer.resize(size);
  return buffer.data();
}

void pick(const float* values, std::span<const std::uint32_t> positions, std::vector<float>& picked) {
  picked.resize(positions.size());
  std::ranges::transform(positions, picked.begin(), [&](std::uint32_t position) { return values[position]; });
}

}  // namespace

std::size_t unit_boundary(const Table& table, std::size_t row) {
  if (row == 0 || row >= table.customers.size()) return std::min(row, table.size());
  return std::ranges::upper_bound(table.customers, table.customers[row - 1]) - table.customers.begin();
}

Sample::Weights Sample::weights_of(const Selection& selection) {
  const auto [genuine, fraud] = selection.weights;
  const float pseudo = selection.pseudo_labels ? selection.pseudo_labels->weight : 1;
  return {genuine, fraud, pseudo * genuine, pseudo * fraud};
}

const Label* Sample::relabel(const Selection& selection, const Rows& rows) {
  const Label* own = table_->labels.data() + rows.first;
  if (!selection.pseudo_labels && selection.sieves.empty()) return own;
  relabelled_.assign(own, own + rows.count);
  const std::span scores(room_for(all_log_odds_, rows.count), rows.count);
  if (const auto& pseudo = selection.pseudo_labels) {
    score(pseudo->teacher, rows, scores);
    for (std::size_t i = 0; i < rows.count; ++i) {
      if (own[i] != Label::unlabelled) {
        if (pseudo->only) relabelled_[i] = Label::unlabelled;
      } else if (scores[i] >= pseudo->fraud_from) {
        relabelled_[i] = Label::fraud;
      } else if (scores[i] < pseudo->genuine_under) {
        relabelled_[i] = Label::genuine;
      }
    }
  }
  for (const Sieve& sieve : selection.sieves) {
    score(sieve.scorer, rows, scores);
    for (std::size_t i = 0; i < rows.count; ++i) {
      const float cut = relabelled_[i] == Label::fraud ? sieve.cuts[1] : sieve.cuts[0];
      relabelled_[i] = scores[i] < cut ? Label::unlabelled : relabelled_[i];
    }
  }
  return relabelled_.data();
}

void Sample::recall(const Stretch& stretch) {
  const std::span scores(room_for(all_log_odds_, stretch.count), stretch.count);
  if (stretch.rough[0] == ScoreMemo::kUnknown) {
    score(*pilot_, table_->rows().slice(first_, stretch.count), scores);
    simd::to_steps(scores, ScoreMemo::kStep, stretch.rough);
  }
  simd::from_steps(stretch.rough, ScoreMemo::kStep, scores);
}

void Sample::draw(const Stretch& stretch, const Selection& selection, const Scorer* pilot, std::uint64_t coin_key,
                  const std::function<void()>& visit) {
  table_ = &stretch.fold->table;
  pilot_ = pilot;
  first_ = stretch.first;
  labels_ = relabel(selection, table_->rows().slice(first_, stretch.count));
  scored_ = selection.importance || (pilot != nullptr && selection.rates[0] > 0.25 && selection.sieves.empty());
  simd::Toss toss{.key = coin_key,
                  .rates = selection.rates,
                  .tokens = std::span(stretch.fold->tokens).subspan(first_, stretch.count),
                  .labels = reinterpret_cast<const std::int8_t*>(labels_)};
  if (stretch.rough != nullptr) {
    recall(stretch);
    scored_ = false;
  } else if (scored_) {
    score(*pilot, table_->rows().slice(first_, stretch.count), {room_for(all_log_odds_, stretch.count), stretch.count});
  }
  if (selection.importance) {
    toss.log_odds = all_log_odds_.data();
    toss.gain = selection.importance->cap / selection.importance->tau * (scored_ ? 1 : std::exp(ScoreMemo::kStep));
  }
  const std::size_t kept = simd::toss(toss, room_for(all_positions_, stretch.count + simd::kSlack),
                                      room_for(all_coins_, stretch.count + simd::kSlack));
  inputs_.resize(table_->inputs.size());
  for (std::size_t done = 0, passed = 0; done < kept; done += passed) {
    positions_ = {all_positions_.data() + done, kept - done};
    const std::size_t last = std::min(kSampleRows, size()) - 1;
    passed = unit_end(last);
    // Only the last unit can be long. Without a limit, one customer could decide whether the bank's memory runs out.
    std::size_t last_unit = last;
    while (last_unit > 0 && has_groups() && customer(last_unit - 1) == customer(last)) --last_unit;
    positions_ = positions_.first(std::min(passed, last_unit + kMostUnitRows));
    coins_ = {all_coins_.data() + done, size()};
    for (auto& input : inputs_) input.clear();
    log_odds_.clear();
    visit();
  }
}

std::size_t Sample::unit_end(std::size_t i) const {
  std::size_t end = i + 1;
  while (has_groups() && end < size() && customer(end) == customer(i)) ++end;
  return end;
}

std::span<const float> Sample::column(std::uint32_t input) {
  if (inputs_[input].empty()) pick(table_->inputs[input].data() + first_, positions_, inputs_[input]);
  return inputs_[input];
}

Rows Sample::rows() {
  for (std::uint32_t input = 0; input < inputs_.size(); ++input) column(input);
  return {inputs_, 0, size()};
}

std::span<const float> Sample::log_odds() {
  if (!log_odds_.empty()) return log_odds_;  // The timing blur allows for one scoring, however many axes read it.
  if (scored_) {
    pick(all_log_odds_.data(), positions_, log_odds_);
  } else {
    log_odds_.resize(size());
    score(*pilot_, rows(), log_odds_);
  }
  return log_odds_;
}

simd::Vectors Sample::vectors(const Design& design) {
  features_.assign(design.width() * size(), 0);
  std::fill_n(features_.begin(), size(), 1);
  for (std::size_t j = 1; j < design.width(); ++j) {
    const Feature& feature = design.features[j - 1];
    column(feature.input);
    add(feature, {inputs_, 0, size()}, std::span(features_).subspan(j * size(), size()));
  }
  simd::Vectors vectors{features_.data(), design.width(), size()};
  if (!design.transform.empty()) {
    simd::transform(design.transform, vectors, room_for(transformed_, features_.size()));
    vectors.values = transformed_.data();
  }
  simd::norms(vectors, room_for(l1_, size()), room_for(l2_squared_, size()));
  return vectors;
}

std::span<const float> Sample::gains(const Importance& importance, const simd::Vectors& vectors) {
  gains_.assign(l2_squared_.begin(), l2_squared_.begin() + size());
  if (!importance.metric.empty()) {
    simd::transform(importance.metric, vectors, room_for(measured_, vectors.width * size()));
    simd::norms({measured_.data(), vectors.width, size()}, room_for(unused_, size()), gains_.data());
  }
  for (float& gain : gains_) gain = std::min(importance.cap, std::sqrt(gain)) / importance.tau;
  return gains_;
}

}  // namespace hanse
