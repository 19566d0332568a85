#include "participant/local/local_trainer.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <numeric>
#include <ranges>

namespace hanse {
namespace {

// The teacher's own boundary separates its pseudo-labels, so a loose linear fit would only find that boundary again.
// The ridge grows with the adopted rows, which turns the fit toward where their classes lie.
constexpr double kAdoptedStiffness = 8;

/// The rows of the pool that an adoption takes, ascending. Among ties, earlier rows come first.
std::vector<Pick> surest(std::span<const float> log_odds, const Adoption& adoption, const Adopted& before) {
  const auto group_of = [&](float value) { return adoption.by_class && value > 0 ? 1 : 0; };
  std::vector<float> sureness(log_odds.size());  // One group fills it from the front, and the other from the back.
  auto front = sureness.begin();
  auto back = sureness.end();
  for (const float value : log_odds) *(group_of(value) == 0 ? front++ : --back) = std::abs(value);
  const std::array groups{std::span(sureness.begin(), front), std::span(back, sureness.end())};
  const std::array had{before.genuine + (adoption.by_class ? 0 : before.frauds), adoption.by_class ? before.frauds : 0};
  const auto least = static_cast<float>(logit(adoption.confidence));
  std::array<float, 2> bars{INFINITY, INFINITY};
  std::array<std::ptrdiff_t, 2> ties{};
  for (const int group : {0, 1}) {
    const auto size = static_cast<double>(groups[group].size());
    const double due = std::min(size, std::round(adoption.portion * (had[group] + size) - had[group]));
    if (due < 1) continue;
    hwy::Sorter()(groups[group].data(), groups[group].size(), hwy::SortDescending());
    const std::span wanted = groups[group].first(static_cast<std::size_t>(due));
    bars[group] = std::max(wanted.back(), least);
    ties[group] = std::ranges::count(wanted, bars[group]);
  }
  const float lowest = std::ranges::min(bars);
  return pick_where(log_odds.size(), [&](std::size_t row) {
    const float value = std::abs(log_odds[row]);
    if (value < lowest) return false;
    const int group = group_of(log_odds[row]);
    return value > bars[group] || (value == bars[group] && ties[group]-- > 0);
  });
}

/// Appends the picked rows' inputs to `to`, and fills their places from the end of `from`.
void move_rows(Table& from, std::span<const Pick> picks, Table& to) {
  for (std::size_t input = 0; input < from.inputs.size(); ++input) {
    std::vector<float>& column = from.inputs[input];
    for (const Pick& pick : picks) to.inputs[input].push_back(column[pick.row]);
    for (const Pick& pick : picks | std::views::reverse) {
      column[pick.row] = column.back();
      column.pop_back();
    }
  }
  from.labels.resize(from.size() - picks.size());
}

Subsample survivors_of(const Examples& examples, const Scorer& stage, float cut) {
  const std::vector<float> log_odds = scores_of(stage, examples.rows());
  return take(examples, pick_where(examples.size(), [&](std::size_t row) {
                return log_odds[row] >= cut && examples.labels[row] != Label::unlabelled;
              }));
}

}  // namespace

LocalTrainer::LocalTrainer(const Schema& schema, const Table& table, Shaping columns, const Task& task,
                           std::uint64_t seed, int fold)
    : schema_(&schema),
      table_(&table),
      columns_(columns),
      seed_(seed),
      task_(task),
      folds_(table, seed, fold),
      learner_({table.inputs, folds_.training}, schema, columns, seed) {}

std::unique_ptr<LocalTrainer> LocalTrainer::on_fold(int fold) const {
  return std::make_unique<LocalTrainer>(*schema_, *table_, columns_, task_, seed_, fold);
}

std::vector<ModelKind> LocalTrainer::ensemble() const {
  return {ModelKind::logistic, ModelKind::forest, ModelKind::boosted};
}

bool LocalTrainer::has_unlabelled() { return std::ranges::contains(table_->labels, Label::unlabelled); }

Task LocalTrainer::task_for(const Lesson& lesson) const {
  Task task = task_;
  task.model = lesson.model;
  task.member = lesson.undersampled;
  task.guide = guide_;
  if (!rounds_.empty()) {
    const auto labelled = static_cast<double>(rounds_.front().rows);
    task.stiffness +=
        kAdoptedStiffness * rounds_.back().weight * (static_cast<double>(rounds_.back().rows) / labelled - 1);
  }
  // Rebalanced rows have another fraud rate, so the validation rows cannot judge their trees.
  if (task.sampling == Sampling::none) task.boosting.validation = validation();
  if (lesson.undersampled) task.sampling = Sampling::under;
  return task;
}

Scorer LocalTrainer::fit(const Lesson& lesson) {
  const Task task = task_for(lesson);
  const bool summable = task.sampling == Sampling::none && is_discriminant(task.model) && !rounds_.empty();
  return summable ? fit_from_sums(task.model) : learner_.fit(examples(), task);
}

Scorer LocalTrainer::fit_from_sums(ModelKind kind) {
  const auto sums_until = [&](std::size_t end) {
    std::vector<Pick> picks;
    for (; summed_ < end; ++summed_) picks.push_back({static_cast<std::uint32_t>(summed_)});
    return class_products(take({examples().inputs, examples().labels}, picks).examples(),
                          learner_.basis(kind).features);
  };
  if (labelled_sums_.empty()) {
    labelled_sums_ = sums_until(rounds_.front().rows);
    adopted_sums_.assign(labelled_sums_.size(), 0);
  }
  std::ranges::transform(adopted_sums_, sums_until(rounds_.back().rows), adopted_sums_.begin(), std::plus());
  std::vector<double> sums = labelled_sums_;
  for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += rounds_.back().weight * adopted_sums_[k];
  return learner_.fit(kind, std::move(sums));
}

ScoreHistogram LocalTrainer::validate(const Scorer& scorer, double /*share*/) {
  return exact_histogram(scorer, validation());
}

// From here on an iteration scores only the rows that still wait, and fits only those that have a label.
void LocalTrainer::separate_pool() {
  const auto rows_where = [&](const auto& wanted) { return pick_where(table_->size(), wanted); };
  pool_ = take(examples(), rows_where([&](std::size_t row) { return table_->labels[row] == Label::unlabelled; })).table;
  own_ = take(examples(), rows_where([&](std::size_t row) { return folds_.training[row] != Label::unlabelled; }),
              pool_.size() + validation().size());
  rounds_.push_back({examples().size()});
}

void LocalTrainer::weigh_adopted(float weight) {
  own_->weights.clear();
  if (weight == 1) return;
  own_->weights.resize(rounds_.front().rows, 1);
  own_->weights.resize(own_->table.size(), weight);
}

Adopted LocalTrainer::adopt(const Scorer& teacher, const Adoption& adoption) {
  if (rounds_.empty()) separate_pool();
  // A guide only steers which rows a linear fit samples, so it may be a little out of date.
  const bool guided = task_.model == ModelKind::logistic || task_.model == ModelKind::svm;
  if (guided && 10 * examples().size() > 11 * guided_) {
    guide_ = scores_of(teacher, examples().rows());
    guided_ = guide_.size();
  }
  const std::vector<float> log_odds = scores_of(teacher, pool_.rows());
  const std::vector<Pick> picks = surest(log_odds, adoption, counts_);
  move_rows(pool_, picks, own_->table);
  for (const Pick& pick : picks) {
    const bool is_fraud = log_odds[pick.row] > 0;
    own_->table.labels.push_back(is_fraud ? Label::fraud : Label::genuine);
    ++(is_fraud ? counts_.frauds : counts_.genuine);
    if (guided) guide_.push_back(log_odds[pick.row]);
  }
  rounds_.push_back({examples().size(), static_cast<float>(adoption.weight)});
  weigh_adopted(rounds_.back().weight);
  return counts_;
}

Scorer LocalTrainer::fit_with_validation(std::size_t iteration, const Scorer& scorer) {
  rounds_.resize(iteration + 1);
  Table& rows = own_->table;
  const auto replace_tail = [&](auto& values, const auto& tail) {
    values.resize(rounds_.back().rows);
    values.insert(values.end(), tail.begin(), tail.end());
  };
  rows.labels.resize(rounds_.back().rows);
  weigh_adopted(rounds_.back().weight);
  replace_tail(rows.labels, validation().labels);
  for (std::size_t input = 0; input < rows.inputs.size(); ++input)
    replace_tail(rows.inputs[input], validation().inputs[input]);
  if (!own_->weights.empty()) own_->weights.resize(rows.size(), 1);
  if (!guide_.empty()) guide_ = scores_of(scorer, rows.rows());
  return learner_.fit(examples(), repeating(task_for({.model = task_.model}), scorer));
}

void LocalTrainer::narrow(const Scorer& stage, float cut) {
  own_ = survivors_of(examples(), stage, cut);
  own_->weights.clear();
  folds_.validation = survivors_of(validation(), stage, cut);
}

}  // namespace hanse
