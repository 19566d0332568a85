#include "common/explain/landmarks.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace hanse {
namespace {

constexpr std::size_t kMostCuts = 14;
constexpr std::size_t kMadeUpRows = 48;
constexpr std::size_t kCopies = 16;

/// Where a scorer reads one input.
struct Uses {
  std::optional<Feature> curve;
  std::vector<float> cuts;
  std::vector<float> part_knots;
  bool read = false;
};

void collect(const Scorer& scorer, bool in_trees, std::vector<Uses>& uses) {
  const auto note = [&](const std::vector<Feature>& features) {
    for (const Feature& feature : features) {
      Uses& use = uses[feature.input];
      use.read = true;
      if (in_trees && use.part_knots.empty()) use.part_knots = feature.knots;
      if (!in_trees && !use.curve) use.curve = feature;
    }
  };
  std::visit(
      [&]<class Form>(const Form& form) {
        if constexpr (std::same_as<Form, Additive>) note(form.terms);
        if constexpr (std::same_as<Form, Quadratic>) note(form.features);
        if constexpr (requires { form.parts; }) {
          for (const Scorer& part : form.parts) collect(part, in_trees || std::same_as<Form, Trees>, uses);
        }
      },
      scorer.form);
  const auto* trees = std::get_if<Trees>(&scorer.form);
  if (trees == nullptr) return;
  for (const Tree& tree : trees->trees) {
    for (const Node& node : tree) {
      if (node.is_leaf() || node.column >= trees->inputs.size()) continue;
      uses[trees->inputs[node.column]].cuts.push_back(node.value);
      uses[trees->inputs[node.column]].read = true;
    }
  }
}

/// The number with the fewest digits from `low` up to but not including `high`, once `offset` is added.
float roundest(double low, double high, double offset) {
  const double from = low + offset;
  const double to = high + offset;
  for (int power = 38; power > -46; --power) {
    const double step = std::pow(10.0, power);
    const auto value = static_cast<float>(std::ceil(from / step) * step - offset) + 0.0F;  // Never minus zero.
    if (value >= low && value < high && value + offset < to) return value;
  }
  return static_cast<float>(low);
}

// A plain linear fit keeps its knots far beyond any row, and the nearest are 16 deviations from its centre.
std::vector<float> knots_worth_showing(const Feature& curve) {
  const std::vector<float>& knots = curve.knots;
  const std::size_t middle = knots.size() / 2;
  const auto slope = [&](std::size_t k) { return (curve.values[k + 1] - curve.values[k]) / (knots[k + 1] - knots[k]); };
  if (knots.size() < 5) return knots;
  for (std::size_t k = 0; k + 1 < knots.size(); ++k) {
    if (std::abs(slope(k) - slope(middle)) > 0.01 * std::abs(slope(middle))) return knots;
  }
  const float gap = knots[middle + 1] - knots[middle];
  if (knots.back() - knots[middle] < 100 * gap) return knots;
  std::vector<float> near;
  for (int halves = -6; halves <= 6; ++halves) near.push_back(knots[middle] + static_cast<float>(halves) * gap / 32);
  return near;
}

void add_near_knots(std::span<const float> knots, double offset, std::vector<float>& values) {
  for (std::size_t k = 0; k < knots.size(); ++k) {
    const double below = k > 0 ? knots[k] - knots[k - 1] : INFINITY;
    const double above = k + 1 < knots.size() ? knots[k + 1] - knots[k] : INFINITY;
    const double slack = knots.size() > 1 ? std::min(below, above) / 5 : 0;
    values.push_back(roundest(knots[k] - slack, knots[k] + slack, offset));
  }
}

/// A value just above each of some cuts, spread as the cuts are, and one under them all where there is none yet.
void add_between_cuts(std::vector<float> cuts, double offset, std::vector<float>& values) {
  std::erase_if(cuts, [](float cut) { return std::abs(cut) > kMostKnot; });  // These only set missing values apart.
  if (cuts.empty()) return;
  std::ranges::sort(cuts);
  std::vector<float> chosen(kMostCuts);
  for (std::size_t k = 0; k < kMostCuts; ++k) chosen[k] = cuts[k * (cuts.size() - 1) / (kMostCuts - 1)];
  chosen.erase(std::ranges::unique(chosen).begin(), chosen.end());
  const std::size_t last = chosen.size() - 1;
  const auto gap = [&](std::size_t k) {
    return last > 0 ? double{chosen[k + 1]} - chosen[k] : 1 + std::abs(chosen[0]);
  };
  const double first = chosen[0] + offset;
  const double reach = first > 0 ? std::min(gap(0), first) : gap(0);  // Sizes stay positive.
  if (values.empty()) values.push_back(roundest(chosen[0] - reach, chosen[0], offset));
  for (std::size_t k = 0; k <= last; ++k) {
    values.push_back(roundest(chosen[k], chosen[k] + gap(std::min(k, last - 1)), offset));
  }
}

std::vector<float> number_landmarks(const Uses& uses, double offset) {
  std::vector<float> values;
  if (uses.curve) add_near_knots(knots_worth_showing(*uses.curve), offset, values);
  add_between_cuts(uses.cuts, offset, values);
  if (values.empty()) add_near_knots(uses.part_knots, offset, values);
  if (values.empty()) values = {0};
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

}  // namespace

std::vector<double> input_offsets(const Schema& schema) {
  std::vector<double> offsets;
  for (const Column& column : schema.columns) {
    offsets.insert(offsets.end(), column.kind == ColumnKind::timestamp ? 2 : 1, column.offset);
  }
  offsets.resize(offsets.size() + schema.features.size());
  return offsets;
}

std::vector<Landmarks> find_landmarks(const Model& model) {
  const std::vector<Input> inputs = model.schema.inputs();
  const std::vector<double> offsets = input_offsets(model.schema);
  std::vector<Uses> uses(inputs.size());
  collect(model.scorer, false, uses);
  std::vector<Landmarks> landmarks(inputs.size());
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    if (!uses[input].read) continue;
    std::vector<float> levels(inputs[input].levels.size());
    std::iota(levels.begin(), levels.end(), 0.0F);
    landmarks[input] = {levels.empty() ? number_landmarks(uses[input], offsets[input]) : levels, uses[input].curve};
  }
  return landmarks;
}

Columns made_up_rows(std::span<const Landmarks> landmarks, const Columns& around, double kept) {
  const auto varied = static_cast<std::size_t>((1 - kept) * kMadeUpRows);
  std::mt19937 random;  // Its sequence is fixed by the standard, which those of std::shuffle and distributions are not.
  Columns columns(landmarks.size(), std::vector<float>(kMadeUpRows));
  for (std::size_t input = 0; input < landmarks.size(); ++input) {
    const std::vector<float>& values = landmarks[input].values;
    for (std::size_t row = 0; row < kMadeUpRows && !values.empty(); ++row) {
      columns[input][row] = row < varied ? values[(2 * row + 1) * values.size() / (2 * varied)] : around[input][0];
      std::swap(columns[input][row], columns[input][random() % (row + 1)]);
    }
  }
  return columns;
}

Probe::Probe(const Scorer& scorer, const Columns& rows) : scorer_(scorer), rows_(rows.front().size()) {
  for (const std::vector<float>& column : rows) {
    auto& copies = copies_.emplace_back();
    for (std::size_t copy = 0; copy < kCopies; ++copy) copies.insert(copies.end(), column.begin(), column.end());
  }
}

std::vector<double> Probe::mean_log_odds(std::size_t input, std::span<const float> values) {
  const std::vector<float> own = copies_[input];
  std::vector<float> log_odds(own.size());
  std::vector<double> means;
  for (std::size_t first = 0; first < values.size(); first += kCopies) {
    const std::size_t count = std::min(kCopies, values.size() - first);
    for (std::size_t k = 0; k < count; ++k) std::fill_n(&copies_[input][k * rows_], rows_, values[first + k]);
    score(scorer_, {copies_, 0, count * rows_}, log_odds);
    for (std::size_t k = 0; k < count; ++k) {
      const auto some = std::span(log_odds).subspan(k * rows_, rows_);
      means.push_back(std::accumulate(some.begin(), some.end(), 0.0) / static_cast<double>(rows_));
    }
  }
  copies_[input] = own;
  return means;
}

Scorer last_stages(Scorer scorer) {
  if (auto* cascade = std::get_if<Cascade>(&scorer.form)) return last_stages(std::move(cascade->parts.back()));
  std::visit(
      [](auto& form) {
        if constexpr (requires { form.parts; }) {
          for (Scorer& part : form.parts) part = last_stages(std::move(part));
        }
      },
      scorer.form);
  return scorer;
}

}  // namespace hanse
