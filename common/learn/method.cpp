#include "common/learn/method.hpp"

#include <algorithm>
#include <numeric>

namespace hanse {
namespace {

// A private run gives most of its budget to the first fit, which every later one learns from or falls back on.
constexpr double kSupervisedShare = 0.92;
constexpr double kMostLikelyGain = 0.5;  // In average precision.
constexpr int kMostPrivateIterations = 2;
constexpr double kPrivateRecall = 0.98;  // Noise hides the lowest fraud, so full recall has no cut.

/// Validation rows by score, without the counts that noise could have made by itself.
class Validation {
 public:
  explicit Validation(ScoreHistogram histogram) : cells_(std::move(histogram)) {
    for (auto* counts : {&cells_.genuine, &cells_.fraud}) {
      std::ranges::replace_if(*counts, [&](double count) { return count < 1.5 * std::sqrt(cells_.variance); }, 0);
    }
  }

  /// The rows from this cell up.
  Stage from(std::size_t cell) const {
    const auto first = static_cast<std::ptrdiff_t>(cell);
    return {std::reduce(cells_.genuine.begin() + first, cells_.genuine.end()),
            std::reduce(cells_.fraud.begin() + first, cells_.fraud.end())};
  }

  /// Noise hides more frauds under one model than under another, so models are compared over one number of them.
  double average_precision(double frauds) const {
    double sum = 0;
    descend([&](std::size_t cell, Stage above) {
      if (cells_.fraud[cell] > 0) sum += cells_.fraud[cell] * above.frauds / (above.frauds + above.genuine);
    });
    return sum / std::max({frauds, from(0).frauds, 1.0});
  }

  /// The usual difference in average precision between two similar models that are as good as each other.
  double error() const {
    const double frauds = std::max(from(0).frauds, 1.0);
    const double precision = average_precision(frauds);
    return std::hypot(std::sqrt((precision * (1 - precision) + 0.02) / frauds) / 2,
                      2.5 * std::sqrt(cells_.variance) / frauds);
  }

  double best_threshold() const {
    const double frauds = from(0).frauds;
    double best = 0;
    double threshold = 0.5;
    descend([&](std::size_t cell, Stage above) {
      const double f1 = 2 * above.frauds / (above.frauds + above.genuine + frauds + 1e-9);
      // A hair lower, so that rounding cannot leave out the fraud whose score the edge is.
      if (f1 > best && cell > 0) std::tie(best, threshold) = std::pair(f1, probability(cells_.edges[cell - 1] - 1e-5));
    });
    return threshold;
  }

  /// The highest cell from which this share of the frauds is caught. Zero where there are none.
  std::size_t cell_at(double recall) const {
    const double wanted = recall * from(0).frauds;
    std::size_t found = 0;
    descend([&](std::size_t cell, Stage above) {
      if (found == 0 && wanted > 0 && above.frauds >= wanted - 1e-9) found = cell;
    });
    return found;
  }

  float lower_edge(std::size_t cell) const { return static_cast<float>(cells_.edges[cell - 1]); }

 private:
  void descend(const auto& visit) const {
    Stage above;
    for (std::size_t cell = cells_.fraud.size(); cell-- > 0;) {
      above.genuine += cells_.genuine[cell];
      above.frauds += cells_.fraud[cell];
      visit(cell, above);
    }
  }

  ScoreHistogram cells_;
};

int iterations_of(const SelfTraining& options) { return static_cast<int>(std::ceil(1 / options.step - 1e-9)); }

Scorer bag(Trainer& trainer, std::span<const ModelKind> kinds, std::uint32_t undersamples, double share) {
  Average average;
  const double each = share / static_cast<double>(kinds.size() * undersamples);
  for (std::uint32_t draw = 0; draw < undersamples; ++draw) {
    for (const ModelKind kind : kinds) {
      average.parts.push_back(trainer.fit({.model = kind, .undersampled = true, .share = each}));
    }
  }
  return {std::move(average)};
}

}  // namespace

double best_threshold(ScoreHistogram validation) { return Validation(std::move(validation)).best_threshold(); }

double average_precision(ScoreHistogram validation) { return Validation(std::move(validation)).average_precision(0); }

Adoption adoption_in(std::size_t iteration, const SelfTraining& options) {
  const auto i = static_cast<double>(iteration);
  return {.portion = std::min(1.0, i * options.step),
          .confidence = options.confidence,
          .by_class = options.selection == Picking::by_class,
          .weight = options.gradual ? i / iterations_of(options) : 1};
}

Learned self_train(Trainer& trainer, ModelKind model, const SelfTraining& options, const Judge& is_real) {
  SelfTraining afforded = options;
  if (trainer.is_private()) afforded.step = 1.0 / std::min(iterations_of(options), kMostPrivateIterations);
  int count = iterations_of(afforded);
  double unspent = 1;  // Of the validation budget.
  if (trainer.is_private()) {
    // Where noise would hide any gain, iterations could only take budget from the supervised model.
    const double probe = 1.0 / (count + 2);
    unspent -= probe;
    if (kClearGain * Validation(trainer.validate({}, probe)).error() > kMostLikelyGain) count = 0;
  }
  if (count > 0 && !trainer.has_unlabelled()) count = 0;
  const double share = (1 - kSupervisedShare) / std::max(count, 1);
  Scorer teacher = trainer.fit({.model = model, .share = count > 0 ? kSupervisedShare : 1});
  const Validation supervised(trainer.validate(teacher, unspent / (count + 1)));
  const double frauds = supervised.from(0).frauds;
  Learned learned{teacher, supervised.best_threshold(), {{.average_precision = supervised.average_precision(frauds)}}};
  std::vector<Iteration>& iterations = learned.iterations;
  Learned best;
  for (int i = 1; i <= count; ++i) {
    Adoption adoption = adoption_in(i, afforded);
    adoption.share = 0.1 * share;
    const Adopted adopted = trainer.adopt(teacher, adoption);
    if (adopted == iterations.back().adopted && !options.gradual) {  // The same rows would give the same fit.
      iterations.push_back(iterations.back());
      continue;
    }
    teacher = trainer.fit({.model = model, .share = 0.9 * share});
    const Validation validation(trainer.validate(teacher, unspent / (count + 1)));
    iterations.push_back({adopted, validation.average_precision(frauds)});
    if (iterations.back().average_precision <= iterations[best.kept].average_precision) continue;
    best = {.scorer = teacher, .threshold = validation.best_threshold(), .kept = static_cast<std::size_t>(i)};
  }
  if (best.kept == 0) return learned;
  const double gain = iterations[best.kept].average_precision - iterations[0].average_precision;
  if (!(is_real ? is_real(learned.scorer, best) : gain > kClearGain * supervised.error())) return learned;
  best.iterations = std::move(iterations);
  return best;
}

Learned train_cascade(Trainer& trainer, ModelKind model, const Multistage& options) {
  std::vector<ModelKind> kinds = trainer.ensemble();
  if (!std::ranges::contains(kinds, model)) kinds.push_back(model);
  const bool noised = trainer.is_private();
  const std::uint32_t most = trainer.affordable_stages(options.stages);
  Cascade cascade;
  Learned learned;
  while (true) {
    // A bank tosses fresh coins for each query, so one private fit already sees many undersamples.
    cascade.parts.push_back(bag(trainer, kinds, noised ? 1 : options.undersamples, 1.0 / most));
    const Validation validation(trainer.validate(cascade.parts.back(), 1.0 / most));
    learned.stages.push_back(validation.from(0));
    learned.threshold = validation.best_threshold();
    const std::size_t cell = validation.cell_at(noised ? kPrivateRecall : 1);
    const double left = validation.from(cell).genuine;
    // With no genuine row left, a further stage would have nothing to learn or to be judged on.
    if (cascade.parts.size() == most || left == validation.from(0).genuine || left == 0) break;
    cascade.cuts.push_back(validation.lower_edge(cell));
    trainer.narrow(cascade.parts.back(), cascade.cuts.back());
  }
  learned.scorer = cascade.cuts.empty() ? std::move(cascade.parts.front()) : Scorer{std::move(cascade)};
  return learned;
}

Learned learn(Trainer& trainer, const Recipe& recipe) {
  check(recipe);
  if (recipe.self_train) return self_train(trainer, recipe.model, recipe.self_training);
  if (recipe.cascade) return train_cascade(trainer, recipe.model, recipe.multistage);
  Scorer scorer = trainer.fit({.model = recipe.model});
  const double threshold = best_threshold(trainer.validate(scorer, 1));
  return {std::move(scorer), threshold};
}

}  // namespace hanse
