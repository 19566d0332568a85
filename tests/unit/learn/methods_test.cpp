// LDA, QDA, the SVM, self-training and the cascade, over banks in this process.
#include <gmock/gmock.h>

#include <map>
#include <numeric>

#include "common/learn/discriminant.hpp"
#include "common/learn/federated.hpp"
#include "common/learn/method.hpp"
#include "common/learn/svm.hpp"
#include "participant/baseline.hpp"
#include "tests/support/banks.hpp"
#include "tests/support/tables.hpp"

namespace hanse {
namespace {

using testing::average_precision;
using testing::Banks;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::small_schema;
using testing::small_table;
using ::testing::ThrowsMessage;

const Feature kAmount{0, {-100, 100}, {-100, 100}};
const Feature kAge{1, {-60, 140}, {-10, 10}};
const FoldRule kAllTrain{.key = "key", .validation = 0, .test = 0};

std::vector<Recipe> recipes() {
  return {{.model = ModelKind::svm},
          {.model = ModelKind::lda},
          {.model = ModelKind::boosted},
          {.model = ModelKind::forest},
          {.model = ModelKind::boosted, .self_train = true},
          {.model = ModelKind::forest, .cascade = true},
          {.model = ModelKind::qda},
          {.sampling = Sampling::under},
          {.self_train = true},
          {.model = ModelKind::qda, .self_train = true, .self_training = {.gradual = true}},
          {.share = Share::coefficients, .self_train = true},
          {.model = ModelKind::svm, .cascade = true},
          {.share = Share::coefficients, .cascade = true}};
}

std::vector<float> scores_on(const Scorer& scorer, const Table& table) {
  std::vector<float> scores(table.size());
  score(scorer, table.rows(), scores);
  return scores;
}

Table with_pool(Table table) {
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (row % 5 >= 2) table.labels[row] = Label::unlabelled;
  }
  return table;
}

std::vector<double> exact_sums(const Table& table, Query query) {
  const Silo silo(small_schema(), table, kAllTrain);
  query.cost = kLeastEpsilon;
  const Query sent = decode_query(encode(query));
  check(sent, silo.schema());
  return unbounded_sums(silo, std::array{Question{&sent, 1}}).front();
}

Table amounts(std::vector<float> values, std::vector<Label> labels) {
  const std::vector<float> zeros(values.size());
  return {.inputs = {std::move(values), zeros, zeros}, .labels = std::move(labels)};
}

TEST(Selection, LabelsThePoolBeyondItsThresholdsAndThenSieves) {
  using enum Label;
  const Table table =
      amounts({-3, -2.5, 0, 3, 4, 5, -4}, {unlabelled, unlabelled, unlabelled, unlabelled, genuine, fraud, fraud});
  const Scorer amount{Additive{0, {kAmount}}};
  Query query = testing::count_query(0, 0, kLeastEpsilon);
  query.selection.pseudo_labels = {amount, -2, 2, 0.25};
  EXPECT_THAT(exact_sums(table, query), ElementsAre(1.5, 0, 2.25, 0));
  query.selection.sieves = {{amount, {-2.75, 3.5}}};
  EXPECT_THAT(exact_sums(table, query), ElementsAre(1.25, 0, 1, 0));
  query.selection.pseudo_labels->only = true;
  EXPECT_THAT(exact_sums(table, query), ElementsAre(0.25, 0, 0, 0));
}

// The genuine rows have mean 0 and variance 1, and the frauds mean 3 and variance 4.
TEST(Discriminant, IsTheRatioOfGaussianDensitiesEvenWithADuplicateAndAConstantColumn) {
  using enum Label;
  const Table table = amounts({-1, 1, -1, 1, -1, 1, -1, 1, 1, 5, 1, 5, 1, 5, 1, 5},
                              {genuine, genuine, genuine, genuine, genuine, genuine, genuine, genuine, fraud, fraud,
                               fraud, fraud, fraud, fraud, fraud, fraud});
  const std::vector features{kAmount, kAmount, kAge};
  const ClassSums sums{exact_sums(table, {.body = Moments{{features}, true}})};
  const auto lda = scores_on(fit_discriminant(ModelKind::lda, features, sums).scorer, table);
  const Model saved{small_schema(), fit_discriminant(ModelKind::qda, features, sums).scorer};
  const auto qda = scores_on(parse_model(to_text(saved), "qda").scorer, table);
  for (std::size_t row = 0; row < table.size(); ++row) {
    const double x = table.inputs[0][row];
    EXPECT_NEAR(lda[row], 3 * (x - 1.5) / 2.5, 1e-3);
    EXPECT_NEAR(qda[row], x * x / 2 - (x - 3) * (x - 3) / 8 - std::log(2), 1e-3);
  }
}

TEST(Svm, MinimisesTheObjectiveOfLinearSvc) {
  const Table table = small_table(20'000);
  const Silo silo(small_schema(), table, kAllTrain);
  ExactSource source(std::array{&silo}, 1);
  Inquiry inquiry(source, std::nullopt);
  Logistic fit{.features = {kAmount, kAge},
               .theta = {-3, 1, 0},
               .sampling = Sampling::none,
               .counts = count_classes(inquiry, 0).counts};
  centre(fit, std::array{0.0, 0.0});
  switch_to_hinge(fit, inquiry, 0);
  descend(fit, inquiry, 0);
  // The gradient of ‖w‖² / 2 + Σ max(0, 1 − y(b + w·x))², where (b, w) is θ over the margin.
  std::array<double, 3> gradient{0, fit.theta[1] / 2, fit.theta[2] / 2};
  for (std::size_t row = 0; row < table.size(); ++row) {
    const std::array<double, 3> x{1, table.inputs[0][row], (table.inputs[1][row] - 40) / 10};
    const double y = table.labels[row] == Label::fraud ? 1 : -1;
    const double slack = std::max(0.0, 1 - y * std::inner_product(x.begin(), x.end(), fit.theta.begin(), 0.0) / 2);
    for (std::size_t j = 0; j < x.size(); ++j) gradient[j] -= 2 * slack * y * x[j];
  }
  for (const double slope : gradient) EXPECT_NEAR(slope, 0, 0.1);  // At the start it is in the hundreds.
}

TEST(Methods, LearnCalibratedModelsWithinTheirOffer) {
  const Table test = small_table(40'000, 99);
  const double best = average_precision(
      {Additive{0, {{0, {-10, 10}, {-15, 15}}, {1, {-60, 140}, {5, -5}}, {2, {}, {0, 1, 0, 0}}}}}, test);
  for (const Recipe& recipe : recipes()) {
    Banks banks(small_schema(), with_pool(small_table(90'000)), 3);
    const Sweep sweep{.schema = small_schema(), .plan = {recipe, {4, 8}}};
    const Offer offer = offer_for(sweep);
    const Scorer scorer = run_sweep(sweep, banks, {}).runs.back().model.scorer;
    SCOPED_TRACE(fmt::format("{} {} {}", name_of(recipe.model), recipe.self_train, recipe.cascade));
    EXPECT_GT(average_precision(scorer, test), best - 0.05);
    std::vector<float> scores = scores_on(scorer, test);
    probabilities(scores, scores);
    EXPECT_NEAR(std::reduce(scores.begin(), scores.end(), 0.0) / std::ranges::count(test.labels, Label::fraud), 1,
                0.25);
    std::map<std::pair<std::uint32_t, Fold>, Epsilon> spent;
    for (const Query& query : banks.asked) {
      EXPECT_THAT(offer.kinds, ::testing::Contains(query.kind()));
      Epsilon& sum = spent[{query.run, query.fold}];
      sum = sum + std::get<Epsilon>(query.cost);
      EXPECT_LE(Cost(sum), offer.runs.at(query.run).most.at(static_cast<std::size_t>(query.fold)));
    }
  }
}

TEST(Methods, GiveFiniteModelsOnDegenerateRowsAtAnyEpsilon) {
  std::vector<Table> tables(5, small_table(900));
  std::ranges::fill(tables[0].inputs[1], 7);
  tables[1].inputs[1] = tables[1].inputs[0];
  std::ranges::transform(tables[2].inputs[0], tables[2].labels.begin(),
                         [](float amount) { return amount > 1 ? Label::fraud : Label::genuine; });
  std::ranges::fill(tables[3].labels, Label::genuine);
  tables[3].labels[5] = Label::fraud;
  for (auto& column : tables[4].inputs) std::ranges::fill(column, 0);
  tables[4] = with_pool(tables[4]);
  for (const Table& table : tables) {
    for (Recipe recipe : recipes()) {
      Banks banks(small_schema(), table, 2);
      recipe.mechanism = recipe.model == ModelKind::qda ? Mechanism::gaussian : Mechanism::laplace;
      std::vector<Model> models{train_without_noise(banks.silos(), recipe, 1)};
      const Sweep sweep{small_schema(), {recipe, {kLeastRunEpsilon, 100}}, Origin::simulation};
      for (const RunOutcome& run : run_sweep(sweep, banks, {}).runs) models.push_back(run.model);
      for (const Model& model : models) EXPECT_NO_THROW(parse_model(to_text(model), "the model"));
    }
  }
}

TEST(Methods, ThatCannotBePrivateAreRefusedWithTheReason) {
  for (const auto& [recipe, reason] : std::vector<std::pair<Recipe, std::string>>{
           {{.sampling = Sampling::smote}, "several real ones"},
           {{.model = ModelKind::svm, .share = Share::coefficients}, "logistic regression only"},
           {{.model = ModelKind::lda, .sampling = Sampling::mmse}, "logistic regression only"},
           {{.self_train = true, .cascade = true}, "choose one"},
           {{.self_training = {.gradual = true}}, "add self-train"}}) {
    const Sweep sweep{small_schema(), {recipe}};
    EXPECT_THAT([&] { offer_for(sweep); }, ThrowsMessage<Error>(HasSubstr(reason)));
  }
}

/// Its n-th fit scores every row n, and its validations come from a script.
class ScriptedTrainer : public Trainer {
 public:
  explicit ScriptedTrainer(std::vector<ScoreHistogram> script) : script_(std::move(script)) {}

  bool is_private() const override { return false; }
  std::vector<ModelKind> ensemble() const override { return {ModelKind::lda}; }
  bool has_unlabelled() override { return true; }
  Scorer fit(const Lesson& /*lesson*/) override { return {Additive{fits_++}}; }
  ScoreHistogram validate(const Scorer& /*scorer*/, double /*share*/) override { return script_.at(validations_++); }
  Adopted adopt(const Scorer& /*teacher*/, const Adoption& adoption) override {
    portions.push_back(adoption.portion);
    weights.push_back(adoption.weight);
    return {adoption.portion};
  }
  void narrow(const Scorer& /*stage*/, float cut) override { cuts.push_back(cut); }

  std::vector<double> portions, weights, cuts;

 private:
  std::vector<ScoreHistogram> script_;
  float fits_ = 0;
  std::size_t validations_ = 0;
};

ScoreHistogram with_precision(double precision) { return {{0}, {1e4, 100 / precision - 100}, {0, 100}}; }

TEST(SelfTrain, KeepsTheBestIterationOnlyWhereItBeatsTheSupervisedModelByMoreThanChance) {
  const SelfTraining options{.step = 0.25, .gradual = true};
  ScriptedTrainer gaining(
      {with_precision(0.5), with_precision(0.6), with_precision(0.8), with_precision(0.7), with_precision(0.4)});
  const Learned learned = self_train(gaining, ModelKind::lda, options);
  EXPECT_EQ(std::get<Additive>(learned.scorer.form).intercept, 2);
  EXPECT_DOUBLE_EQ(learned.iterations[2].average_precision, 0.8);
  EXPECT_THAT(gaining.portions, ElementsAre(0.25, 0.5, 0.75, 1));
  EXPECT_THAT(gaining.weights, ElementsAre(0.25, 0.5, 0.75, 1));
  ScriptedTrainer level(
      {with_precision(0.5), with_precision(0.51), with_precision(0.3), with_precision(0.5), with_precision(0.4)});
  EXPECT_EQ(self_train(level, ModelKind::lda, options).kept, 0);
}

TEST(Cascade, CutsAtFullRecallUntilNothingIsDroppedAndEndsAtTheBestF1) {
  ScriptedTrainer trainer(
      {{{-2, 1}, {900, 90, 10}, {0, 1, 9}}, {{-1, 2}, {50, 45, 5}, {0, 2, 8}}, {{-3, 3}, {0, 49, 1}, {0, 2, 8}}});
  const Learned learned = train_cascade(trainer, ModelKind::logistic, {.undersamples = 3});
  const auto& cascade = std::get<Cascade>(learned.scorer.form);
  EXPECT_THAT(trainer.cuts, ElementsAre(-2, -1));
  EXPECT_THAT(cascade.cuts, ElementsAre(-2, -1));
  EXPECT_EQ(std::get<Average>(cascade.parts.at(2).form).parts.size(), 6);
  EXPECT_NEAR(learned.threshold, probability(3), 1e-5);
}

}  // namespace
}  // namespace hanse
