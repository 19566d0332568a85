#include "participant/local/fit.hpp"

#include "participant/local/self_training.hpp"

namespace hanse {
namespace {

// LDA and QDA cannot weigh a feature by how well it fits, so bending a number that is already right can cost them.
Shaping choose_columns(const Schema& schema, const Table& table, const FitOptions& options) {
  if (options.plain) return Shaping::plain;
  const Task task{options.recipe.model};
  if (!is_discriminant(task.model) || options.recipe.cascade) return Shaping::curved;
  const Folds folds(table, options.seed, 0);
  const Examples training{table.inputs, folds.training};
  const auto fit = [&](Shaping columns) {
    return Learner(training, schema, columns, options.seed).fit(training, task);
  };
  Evidence evidence;
  evidence.add(fit(Shaping::curved), fit(Shaping::plain), folds.validation.examples());
  return evidence.errors() > 1 ? Shaping::plain : Shaping::curved;
}

}  // namespace

void check(const FitOptions& options) {
  const Recipe& recipe = options.recipe;
  check(recipe);
  const bool sampled = recipe.cascade || (recipe.sampling != Sampling::automatic && recipe.sampling != Sampling::none);
  if (options.sample_size > 0 && !sampled) fail("sample-size needs a sampling method: add --sampling");
  if (options.plain && !recipe.cascade && (recipe.model == ModelKind::forest || recipe.model == ModelKind::boosted) &&
      recipe.sampling != Sampling::mvc && recipe.sampling != Sampling::mmse) {
    fail("trees always read plain columns: leave out --plain");
  }
}

void check_classes(const Schema& schema, const Table& table) {
  const auto [genuine, frauds] = Examples::of(table).counts();
  if (genuine > 0 && frauds > 0) return;
  fail("there are no {} to learn from (a fraud has {} = {}): check --label and --positive",
       frauds == 0 ? "frauds" : "genuine rows", schema.label, schema.fraud_text());
}

Fitted fit_alone(const Schema& schema, const Table& table, const FitOptions& options) {
  check(options);
  check_classes(schema, table);
  const Recipe& recipe = options.recipe;
  Task task{recipe.model, recipe.sampling == Sampling::automatic ? Sampling::none : recipe.sampling,
            options.sample_size};
  const Shaping columns = choose_columns(schema, table, options);
  LocalTrainer trainer(schema, table, columns, task, options.seed);
  Fitted fitted{recipe.self_train ? self_train_alone(trainer, recipe) : learn(trainer, recipe)};
  if (recipe.cascade || fitted.learned.kept > 0) return fitted;
  // A fresh learner, so that the model owes nothing to what was tried on the way.
  const Stopwatch watch;
  Learner last(Examples::of(table), schema, columns, options.seed);
  task.exact = true;
  fitted.learned.scorer = last.fit(Examples::of(table), repeating(task, fitted.learned.scorer));
  fitted.coefficients = last.coefficients();
  fitted.last_fit_seconds = watch.elapsed();
  fitted.sampling_seconds = last.sampling_seconds();
  return fitted;
}

}  // namespace hanse
