// van Son's experiment: label scarcity with and without SMOTE, the parameter grid, and the course of the iterations.
#include <algorithm>

#include "app/experiments/study.hpp"
#include "app/simulation/split.hpp"
#include "common/page/chart.hpp"

namespace hanse {
namespace {

constexpr std::array kLabelled{0.3, 0.2, 0.1};
constexpr double kGridLabelled = 0.2;
constexpr std::array kSteps{0.05, 0.01, 0.005};
constexpr std::array kConfidences{0.6, 0.7, 0.8, 0.9, 0.99};
constexpr double kSmoteRatio = 0.2;  // Frauds, real and synthetic, for each labelled genuine row.
constexpr std::array kSelfTrainingMetrics{Metric::average_precision, Metric::roc_auc, Metric::brier};

class SelfTrainingStudy {
 public:
  explicit SelfTrainingStudy(Study& study) : study_(&study), seed_(study.random()()) {}

  void hide_all_but(double labelled) {
    labelled_ = labelled;
    rows_ = study_->training();
    Random random = Random::seeded(std::to_string(seed_));
    hide_labels(rows_, labelled, random);
  }

  Html scarcity(std::span<const ModelKind> models) {
    std::vector<std::vector<Html>> rows;
    LineChart precision{"Average precision on validation rows, without SMOTE", {"Iteration"}, {"Average precision"}};
    LineChart balance{"Frauds among adopted rows, without SMOTE", {"Iteration"}, {"Percent"}};
    for (const ModelKind model : models) {
      for (const Sampling sampling : {Sampling::none, Sampling::smote}) {
        const Trial base = run({.model = model, .sampling = sampling});
        const Trial trial = run({.model = model, .sampling = sampling, .self_train = true});
        auto& row = rows.emplace_back(std::vector<Html>{name_of(model), name_of(sampling)});
        for (const Metric metric : kSelfTrainingMetrics) {
          row.push_back(html("{} → {}", display(metric, base[metric]), display(metric, trial[metric])));
        }
        row.push_back(html("{:+.3f}", trial[kSelfTrainingMetrics[0]] - base[kSelfTrainingMetrics[0]]));
        row.push_back(html("{}", trial.learned.kept));
        row.push_back(html("{:.3f}", trial.seconds));
        if (sampling == Sampling::none) add_curves(name_of(model), trial.learned, precision, balance);
      }
    }
    std::vector<Heading> headings{{"Classifier"}, {"Sampling"}};
    for (const Metric metric : kSelfTrainingMetrics) headings.push_back({title_of(metric), true});
    headings.insert(headings.end(), {{"Gain in average precision", true}, {"Iteration kept", true}, {"Seconds", true}});
    return section(
        html("{:.0f}% of the labels: {} frauds", 100 * labelled_, std::ranges::count(rows_.labels, Label::fraud)),
        table(headings, rows) + side_by_side({chart(precision), chart(balance)}));
  }

  Html grid(ModelKind model) {
    std::vector<Heading> headings{{"Step z"}, {"Gradual weights"}};
    for (const double confidence : kConfidences) headings.push_back({html("Confidence {}", confidence), true});
    std::vector<std::vector<Html>> rows;
    for (const double step : kSteps) {
      for (const bool gradual : {false, true}) {
        auto& row = rows.emplace_back(std::vector<Html>{html("{}", step), gradual ? "yes" : "no"});
        for (const double confidence : kConfidences) {
          const Trial trial =
              run({.model = model, .self_train = true, .self_training = {step, confidence, Picking::overall, gradual}});
          row.push_back(html("{:.3f} ({})", trial[kSelfTrainingMetrics[0]], trial.learned.kept));
        }
      }
    }
    return section(html("Parameter grid for {}, at {:.0f}% of the labels", name_of(model), 100 * labelled_),
                   paragraph("Average precision on the test rows, and the iteration kept. As in the thesis, the most "
                             "confident rows are taken from the whole pool.") +
                       table(headings, rows));
  }

  const std::string& csv() const { return csv_; }

 private:
  Trial run(const Recipe& recipe) {
    FitOptions options{.recipe = recipe, .seed = seed_};
    if (recipe.sampling == Sampling::smote) {
      const auto count = [&](Label label) { return static_cast<double>(std::ranges::count(rows_.labels, label)); };
      const double frauds = count(Label::fraud);
      options.sample_size = static_cast<std::size_t>(std::max(kSmoteRatio * count(Label::genuine) - frauds, frauds));
    }
    const SelfTraining& how = recipe.self_training;
    const std::string name = fmt::format(
        "{},{},{},{}", labelled_, name_of(recipe.model), name_of(recipe.sampling),
        recipe.self_train ? fmt::format("{},{},{},{}", how.step, how.confidence, name_of(how.selection), how.gradual)
                          : ",,,");
    Trial trial = study_->run(name, rows_, options);
    csv_ += fmt::format("{},{},{},{},{},{:.3f}\n", name, trial.learned.kept, trial[kSelfTrainingMetrics[0]],
                        trial[kSelfTrainingMetrics[1]], trial[kSelfTrainingMetrics[2]], trial.seconds);
    return trial;
  }

  static void add_curves(std::string_view name, const Learned& learned, LineChart& precision, LineChart& balance) {
    auto& scores = precision.lines.emplace_back(Line{std::string(name)}).points;
    auto& shares = balance.lines.emplace_back(Line{std::string(name)}).points;
    for (const auto& [adopted, score] : learned.iterations) {
      const auto iteration = static_cast<double>(scores.size());
      scores.push_back({iteration, score});
      if (const double rows = adopted.genuine + adopted.frauds; rows > 0) {
        shares.push_back({iteration, 100 * adopted.frauds / rows});
      }
    }
  }

  Study* study_;
  std::uint64_t seed_;
  double labelled_ = 1;
  Table rows_;
  std::string csv_ =
      "labelled,model,sampling,step,confidence,pick,gradual,kept,average_precision,roc_auc,brier,seconds\n";
};

}  // namespace

void study_self_training(Study& study, std::span<const ModelKind> models, std::span<const ModelKind> grid_models) {
  SelfTrainingStudy trials(study);
  Html body = paragraph(
      "The tables' figures are on the test rows: the supervised model → SelfTrain with its default settings. The "
      "thesis picks the iteration on its test rows, which flatters it. Here validation rows pick it, and iteration 0, "
      "the supervised model, stays unless cross-validation shows that the gain is more than chance.");
  Html grids;
  for (const double labelled : kLabelled) {
    trials.hide_all_but(labelled);
    body += trials.scarcity(models);
    if (labelled != kGridLabelled) continue;
    for (const ModelKind model : grid_models) grids += trials.grid(model);
  }
  study.publish("Self-training with few labels", body + grids, trials.csv());
}

}  // namespace hanse
