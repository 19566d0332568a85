#include "participant/local/local_trainer.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

namespace hanse {
namespace {

constexpr float kValidationShare = 0.2F;
constexpr std::uint64_t kFoldKey = 0x666F6C6473000000;  // No sampler may toss the coins that chose the folds.

/// The least of the `count` largest values, or infinity for none.
float least_of_largest(std::vector<float> values, std::size_t count) {
  if (count == 0 || values.empty()) return INFINITY;
  const auto last = values.begin() + static_cast<std::ptrdiff_t>(std::min(count, values.size()) - 1);
  std::ranges::nth_element(values, last, std::greater());
  return *last;
}

/// Moves the `count` surest candidates, or all, to `chosen`. Among ties, earlier rows come first.
void choose(std::span<const std::uint32_t> candidates, std::span<const float> log_odds, double count,
            std::vector<Pick>& chosen) {
  std::vector<float> sureness(candidates.size());
  std::ranges::transform(candidates, sureness.begin(), [&](std::uint32_t row) { return std::abs(log_odds[row]); });
  const auto wanted = static_cast<std::ptrdiff_t>(std::max(0.0, std::round(count)));
  const float bar = least_of_largest(sureness, wanted);
  auto ties = wanted - std::ranges::count_if(sureness, [&](float value) { return value > bar; });
  for (std::size_t k = 0; k < candidates.size(); ++k) {
    if (sureness[k] > bar || (sureness[k] == bar && ties-- > 0)) chosen.push_back({candidates[k]});
  }
}

Subsample survivors_of(const Examples& examples, const Scorer& stage, float cut) {
  const std::vector<float> log_odds = scores_of(stage, examples.rows());
  return take(examples, pick_where(examples.size(), [&](std::size_t row) {
                return log_odds[row] >= cut && examples.labels[row] != Label::unlabelled;
              }));
}

}  // namespace

Folds::Folds(const Table& table, std::uint64_t seed) : training(table.labels) {
  std::vector<Pick> held = pick_where(table.size(), [&](std::size_t row) {
    const std::uint64_t unit = table.customers.empty() ? row : table.customers[row];
    return table.labels[row] != Label::unlabelled && coin(seed ^ kFoldKey, unit) < kValidationShare;
  });
  for (const Pick& pick : held) training[pick.row] = Label::unlabelled;
  for (const Label label : {Label::genuine, Label::fraud}) {
    if (std::ranges::find(training, label) != training.end()) continue;
    std::erase_if(held, [&](const Pick& pick) { return table.labels[pick.row] == label; });
    for (std::size_t row = 0; row < table.size(); ++row)
      training[row] = table.labels[row] == label ? label : training[row];
  }
  validation = take(Examples::of(table), held);
}

ScoreHistogram exact_histogram(const Scorer& scorer, const Examples& examples) {
  const std::vector<float> log_odds = scores_of(scorer, examples.rows());
  std::array<std::vector<float>, 2> classes;
  for (std::size_t row = 0; row < examples.size(); ++row) {
    classes[static_cast<int>(examples.labels[row])].push_back(log_odds[row]);
  }
  for (auto& scores : classes) hwy::Sorter()(scores.data(), scores.size(), hwy::SortAscending());
  ScoreHistogram histogram;
  std::ranges::unique_copy(classes[1], std::back_inserter(histogram.edges));
  const auto count_cells = [&](const std::vector<float>& scores, std::vector<double>& counts) {
    auto from = scores.begin();
    for (const double edge : histogram.edges) {
      const auto to = std::lower_bound(from, scores.end(), edge);
      counts.push_back(static_cast<double>(to - std::exchange(from, to)));
    }
    counts.push_back(static_cast<double>(scores.end() - from));
  };
  count_cells(classes[0], histogram.genuine);
  count_cells(classes[1], histogram.fraud);
  return histogram;
}

LocalTrainer::LocalTrainer(const Table& table, Learner& learner, const Task& task, std::uint64_t seed)
    : inputs_(table.inputs), learner_(&learner), task_(task), folds_(table, seed) {
  for (std::uint32_t row = 0; row < table.size(); ++row) {
    if (table.labels[row] == Label::unlabelled) pool_.push_back(row);
  }
}

std::vector<ModelKind> LocalTrainer::ensemble() const {
  return {ModelKind::logistic, ModelKind::forest, ModelKind::boosted};
}

Scorer LocalTrainer::fit(const Lesson& lesson) {
  Task task = task_;
  task.model = lesson.model;
  task.member = lesson.undersampled;
  task.guide = taught_;
  // Rebalanced rows have another fraud rate, so the validation rows cannot judge their trees.
  if (task.sampling == Sampling::none) task.boosting.validation = validation();
  if (lesson.undersampled) task.sampling = Sampling::under;
  const bool summable =
      task.sampling == Sampling::none && (task.model == ModelKind::lda || task.model == ModelKind::qda);
  return summable && !(pool_.empty() && adopted_.empty()) ? fit_from_sums(task.model) : learner_->fit(examples(), task);
}

Scorer LocalTrainer::fit_from_sums(ModelKind kind) {
  const std::vector<Feature>& features = learner_->design().features;
  const Examples unweighted{inputs_, folds_.training};
  if (labelled_sums_.empty()) {
    std::vector<Label> labels = folds_.training;
    for (const Pick& pick : adopted_) labels[pick.row] = Label::unlabelled;
    labelled_sums_ = class_products({inputs_, labels}, features);
    adopted_sums_.assign(labelled_sums_.size(), 0);
  }
  const Subsample fresh = take(unweighted, std::span(adopted_).subspan(std::exchange(summed_, adopted_.size())));
  std::ranges::transform(adopted_sums_, class_products(fresh.examples(), features), adopted_sums_.begin(), std::plus());
  std::vector<double> sums = labelled_sums_;
  for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += adopted_weight_ * adopted_sums_[k];
  return learner_->fit(kind, std::move(sums));
}

ScoreHistogram LocalTrainer::validate(const Scorer& scorer, double /*share*/) {
  return exact_histogram(scorer, folds_.validation.examples());
}

Adopted LocalTrainer::adopt(const Scorer& teacher, const Adoption& adoption) {
  const std::vector<float>& log_odds = taught_ = scores_of(teacher, examples().rows());
  const auto least = static_cast<float>(logit(adoption.confidence));
  std::array<std::vector<std::uint32_t>, 2> candidates;
  std::array<double, 2> before{counts_.genuine + (adoption.by_class ? 0 : counts_.frauds), counts_.frauds};
  std::array<std::size_t, 2> waiting{};
  candidates[0].reserve(pool_.size());
  for (const std::uint32_t row : pool_) {
    const int group = adoption.by_class && log_odds[row] > 0 ? 1 : 0;
    ++waiting[group];
    if (std::abs(log_odds[row]) >= least) candidates[group].push_back(row);
  }
  const std::size_t first = adopted_.size();
  for (const int group : {0, 1}) {
    const double due = adoption.portion * (before[group] + static_cast<double>(waiting[group]));
    choose(candidates[group], log_odds, due - before[group], adopted_);
  }
  for (const Pick& pick : std::span(adopted_).subspan(first)) {
    folds_.training[pick.row] = log_odds[pick.row] > 0 ? Label::fraud : Label::genuine;
    ++(log_odds[pick.row] > 0 ? counts_.frauds : counts_.genuine);
  }
  std::erase_if(pool_, [&](std::uint32_t row) { return folds_.training[row] != Label::unlabelled; });
  adopted_weight_ = static_cast<float>(adoption.weight);
  weights_.assign(adopted_weight_ == 1 ? 0 : folds_.training.size(), 1);
  if (!weights_.empty())
    std::ranges::for_each(adopted_, [&](const Pick& pick) { weights_[pick.row] = adopted_weight_; });
  return counts_;
}

void LocalTrainer::narrow(const Scorer& stage, float cut) {
  Subsample left = survivors_of(examples(), stage, cut);
  folds_.validation = survivors_of(folds_.validation.examples(), stage, cut);
  survivors_ = std::move(left.table);
  inputs_ = survivors_.inputs;
  folds_.training = survivors_.labels;
  if (!weights_.empty()) weights_ = std::move(left.weights);
  pool_.clear();
  taught_.clear();
  adopted_.clear();
}

}  // namespace hanse
