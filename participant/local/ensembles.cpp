#include "participant/local/ensembles.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "common/base/stop.hpp"
#include "common/learn/method.hpp"
#include "participant/local/binned.hpp"
#include "participant/local/folds.hpp"

namespace hanse {
namespace {

constexpr int kTreesPerSubsample = 10;
constexpr int kPatience = 30;      // In trees.
constexpr double kLevelPrior = 5;  // In rows of the rarer class.

/// The subsample that some trees are grown on.
double rows_for(const Examples& examples) { return 16'000 + 3 * std::min(std::ranges::min(examples.counts()), 3e4); }

/// Each level's rate of fraud against the overall one, drawn toward it. Cuts on this order find the best groups.
Scorer level_ranking(const Examples& examples, std::uint32_t input, std::size_t levels) {
  std::vector<std::array<double, 2>> sums(levels);
  for (std::size_t row = 0; row < examples.size(); ++row) {
    if (examples.labels[row] == Label::unlabelled) continue;
    sums[static_cast<std::size_t>(examples.inputs[input][row])][static_cast<int>(examples.labels[row])] +=
        examples.weight(row);
  }
  const auto totals = examples.totals();
  const double prior = kLevelPrior / std::ranges::min(totals);
  Feature ranking{.input = input};
  for (const auto& [genuine, frauds] : sums) {
    ranking.values.push_back(
        static_cast<float>(std::log((frauds / totals[1] + prior) / (genuine / totals[0] + prior))));
  }
  return {Additive{.terms = {ranking}}};
}

/// The columns, with no trees yet.
Trees columns_for(const Examples& examples, std::span<const Input> inputs) {
  Trees trees;
  for (std::uint32_t input = 0; input < inputs.size(); ++input) {
    if (inputs[input].levels.empty()) {
      trees.inputs.push_back(input);
    } else {
      trees.parts.push_back(level_ranking(examples, input, inputs[input].levels.size()));
    }
  }
  return trees;
}

/// The picked rows, with the trees' columns in place of the inputs.
Subsample take_columns(const Examples& examples, std::span<const Pick> picks, const Trees& trees) {
  Subsample sample = take(examples, picks);
  std::vector<std::vector<float>> columns(trees.inputs.size());
  for (const Scorer& part : trees.parts) columns.push_back(scores_of(part, sample.table.rows()));
  for (std::size_t k = 0; k < trees.inputs.size(); ++k) columns[k] = std::move(sample.table.inputs[trees.inputs[k]]);
  sample.table.inputs = std::move(columns);
  return sample;
}

std::vector<Tree> boost(const Subsample& sample, std::vector<float> log_odds, int count, const Growth& growth) {
  const BinnedRows binned(sample.table.inputs);
  std::vector<const float*> columns(binned.columns());
  std::ranges::transform(sample.table.inputs, columns.begin(), [](const auto& column) { return column.data(); });
  std::vector<float> p(log_odds.size());
  std::vector<Tree> trees(count);
  for (Tree& tree : trees) {
    stop_if_asked();
    probabilities(log_odds, p);
    std::vector<RowSums> rows(p.size());
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      const float weight = sample.weights[row];
      rows[row] = {row, weight * (static_cast<float>(sample.table.labels[row]) - p[row]),
                   weight * std::max(p[row] * (1 - p[row]), 1e-9F)};
    }
    RowHistograms source(binned, std::move(rows), binned.columns(), 0);
    tree = grow(source, source.total(), growth);
    add(tree, columns, log_odds);
  }
  return trees;
}

/// A bootstrap, in which each row appears a Poisson number of times.
std::vector<RowSums> resample(const Subsample& sample, std::uint64_t key) {
  static constexpr std::array kAtMost{0.36788F, 0.73576F, 0.91970F, 0.98101F, 0.99634F};
  std::vector<RowSums> rows(sample.table.size());
  std::size_t kept = 0;
  for (std::uint32_t row = 0; row < rows.size(); ++row) {
    const float lot = coin(key, row);
    const auto times = std::ranges::count_if(kAtMost, [&](float bound) { return lot >= bound; });
    const float weight = static_cast<float>(times) * sample.weights[row];
    rows[kept] = {row, weight * static_cast<float>(sample.table.labels[row]), weight};
    kept += times > 0 ? 1 : 0;
  }
  rows.resize(kept);
  return rows;
}

/// Follows a growing model on the validation rows. Later trees can make it too sure of a few rows, which harms the
/// likelihood, while they still improve the ranking.
class EarlyStopping {
 public:
  EarlyStopping(const Examples& validation, const Scorer& start)
      : validation_(validation),
        log_odds_(scores_of(start, validation.rows())),
        least_loss_(log_loss(validation, log_odds_)),
        ranks_(validation.counts()[1] >= kLeastRankedFrauds) {
    if (ranks_) best_precision_ = precision();
  }

  /// Whether the model, with these trees added, is about the best so far by either measure.
  bool accepts(const Scorer& trees) {
    add_scores(trees, validation_.rows(), log_odds_);
    const double loss = log_loss(validation_, log_odds_);
    least_loss_ = std::min(least_loss_, loss);
    const double now = ranks_ ? precision() : 0;
    best_precision_ = std::max(best_precision_, now);
    return loss < least_loss_ + kChance || (ranks_ && now > best_precision_ - kLeastPrecisionLost);
  }

 private:
  static constexpr double kLeastRankedFrauds = 100;
  static constexpr double kLeastPrecisionLost = 0.001;

  double precision() const { return average_precision(exact_histogram(log_odds_, validation_)); }

  Examples validation_;
  std::vector<float> log_odds_;
  double least_loss_;
  bool ranks_;
  double best_precision_ = 0;
};

}  // namespace

// Nearly all genuine rows soon have gradients near zero, so every few trees get a subsample of the rows that matter.
Scorer fit_boosted(const Examples& examples, std::span<const Input> inputs, const Boosting& boosting,
                   std::uint64_t seed) {
  const auto [genuine, frauds] = examples.totals();
  Trees columns = columns_for(examples, inputs);
  Sum sum{.intercept = static_cast<float>(std::log(frauds / genuine))};
  if (boosting.start != nullptr) {
    sum = {0, {1}, {*boosting.start}};
    columns.parts.push_back(*boosting.start);
  }
  std::vector<float> log_odds = scores_of({sum}, examples.rows());
  const double rows = rows_for(examples);
  const Growth growth{.depth = boosting.depth, .rate = boosting.rate};
  Trees all = columns;
  EarlyStopping stopping(boosting.validation, {sum});
  int kept = 0;
  for (int done = 0; done < std::min(boosting.trees, kept + kPatience); done += kTreesPerSubsample) {
    if (done > 0) add_scores({columns}, examples.rows(), log_odds);
    const std::vector<Pick> picks = pick_informative(examples, log_odds, rows, seed + done);
    std::vector<float> picked(picks.size());
    std::ranges::transform(picks, picked.begin(), [&](const Pick& pick) { return log_odds[pick.row]; });
    columns.trees = boost(take_columns(examples, picks, columns), std::move(picked),
                          std::min(kTreesPerSubsample, boosting.trees - done), growth);
    all.trees.insert(all.trees.end(), columns.trees.begin(), columns.trees.end());
    if (stopping.accepts({columns}) || done < boosting.least_trees) kept = static_cast<int>(all.trees.size());
  }
  all.trees.resize(kept);
  sum.weights.push_back(1);
  sum.parts.push_back({std::move(all)});
  return {std::move(sum)};
}

int count_trees(const Scorer& boosted) {
  return static_cast<int>(std::get<Trees>(std::get<Sum>(boosted.form).parts.back().form).trees.size());
}

// A few boosted trees show which genuine rows lie near the frauds. The forest sees all of those and some of the rest.
Scorer fit_forest(const Examples& examples, std::span<const Input> inputs, const Forest& options, std::uint64_t seed) {
  const Scorer pilot = fit_boosted(examples, inputs, {.trees = 2 * kTreesPerSubsample, .rate = 0.3}, seed);
  const std::vector<float> log_odds = scores_of(pilot, examples.rows());
  Trees forest = columns_for(examples, inputs);
  forest.shares = true;
  forest.trees.resize(options.trees);
  const Subsample sample =
      take_columns(examples, pick_informative(examples, log_odds, rows_for(examples), ~seed), forest);
  const BinnedRows binned(sample.table.inputs);
  const auto tries = static_cast<std::size_t>(std::ceil(std::sqrt(binned.columns())));
  // The more of the labels the pilot leaves unexplained, the more rows a leaf needs to be more than noise.
  const Growth growth{.depth = options.depth,
                      .ridge = 0,
                      .least_weight = std::max(1.0, log_loss(examples, log_odds) / 1000),
                      .rate = 1.0 / options.trees,
                      .shares = true};
  tbb::parallel_for(0, options.trees, [&](int tree) {
    stop_if_asked();
    const std::uint64_t key = (seed + 1) * 1000 + 2 * tree;
    RowHistograms source(binned, resample(sample, key), tries, key + 1);
    forest.trees[tree] = grow(source, source.total(), growth);
  });
  return {std::move(forest)};
}

}  // namespace hanse
