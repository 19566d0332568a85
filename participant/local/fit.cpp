#include "participant/local/fit.hpp"

#include "participant/local/local_trainer.hpp"

namespace hanse {

void check(const FitOptions& options) {
  const Recipe& recipe = options.recipe;
  check(recipe);
  const bool sampled = recipe.cascade || (recipe.sampling != Sampling::automatic && recipe.sampling != Sampling::none);
  if (options.sample_size > 0 && !sampled) fail("sample-size needs a sampling method: add --sampling");
}

void check_classes(const Schema& schema, const Table& table) {
  const auto [genuine, frauds] = Examples::of(table).counts();
  if (genuine > 0 && frauds > 0) return;
  fail("there are no {} to learn from (a fraud has {} = {}): check --label and --positive",
       frauds == 0 ? "frauds" : "genuine rows", schema.label, schema.positive);
}

Fitted fit_alone(const Schema& schema, const Table& table, const FitOptions& options) {
  check(options);
  check_classes(schema, table);
  const Recipe& recipe = options.recipe;
  Task task{recipe.model, recipe.sampling == Sampling::automatic ? Sampling::none : recipe.sampling,
            options.sample_size};
  Learner learner(table.rows(), schema.inputs(), options.seed);
  LocalTrainer trainer(table, learner, task, options.seed);
  Fitted fitted{learn(trainer, recipe)};
  if (recipe.cascade || fitted.learned.kept > 0) return fitted;
  // A fresh learner, so that the model owes nothing to what was tried on the way.
  const Stopwatch watch;
  Learner last(table.rows(), schema.inputs(), options.seed);
  task.exact = true;
  if (task.model == ModelKind::boosted && task.sampling == Sampling::none)
    task.boosting.trees = count_trees(fitted.learned.scorer);
  fitted.learned.scorer = last.fit(Examples::of(table), task);
  fitted.coefficients = last.coefficients();
  fitted.last_fit_seconds = watch.elapsed();
  fitted.sampling_seconds = last.sampling_seconds();
  return fitted;
}

}  // namespace hanse
