#include "participant/local/folds.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <map>

namespace hanse {
namespace {

constexpr std::uint64_t kFoldKey = 0x666F6C6473000000;  // No sampler may toss the coins that chose the folds.
constexpr std::size_t kInspectedRows = 2048;
constexpr std::size_t kManyValues = 256;

/// Whether some input has so many values that equal rows are copies, and not a coincidence that new rows will share.
bool is_varied(const Table& table, std::size_t stride) {
  return std::ranges::any_of(table.inputs, [&](const std::vector<float>& column) {
    std::vector<float> values;
    for (std::size_t row = 0; row < column.size(); row += stride) {
      if (!std::isnan(column[row])) values.push_back(column[row]);
    }
    std::ranges::sort(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
    // Small whole numbers, such as a category's levels, often coincide.
    return values.size() > kManyValues && std::ranges::any_of(values, [](float value) {
             return value != std::floor(value) || std::abs(value) > kMaxLevels + 2;
           });
  });
}

/// What goes to one fold as a whole. A model that has seen a validation row's copy would look surer than it is.
std::vector<std::uint64_t> units_of(const Table& table) {
  if (!table.customers.empty()) return table.customers;
  std::vector<std::uint64_t> units(table.size());
  const std::size_t stride = table.size() / kInspectedRows + 1;
  for (const std::vector<float>& column :
       std::span(table.inputs).first(is_varied(table, stride) ? table.inputs.size() : 0)) {
    for (std::size_t row = 0; row < units.size(); ++row) {
      units[row] = (std::rotl(units[row], 29) ^ std::bit_cast<std::uint32_t>(column[row])) * 0x9E3779B97F4A7C15;
    }
  }
  // A row that makes up a hundredth of the table is a usual one, and each fold needs its share of it.
  std::map<std::uint64_t, std::size_t> copies;
  for (std::size_t row = 0; row < units.size(); row += stride) copies[units[row]] += stride;
  std::erase_if(copies, [&](const auto& unit) { return 100 * unit.second < units.size(); });
  for (std::size_t row = 0; row < units.size() && !copies.empty(); ++row) {
    if (copies.contains(units[row])) units[row] = row;
  }
  return units;
}

/// The sum of the frauds' precisions, and what each row adds beyond the mean (the infinitesimal jackknife).
struct Precisions {
  double sum = 0;
  std::vector<double> influences;
};

Precisions precisions_of(const Scorer& scorer, const Examples& examples) {
  const std::vector<float> log_odds = scores_of(scorer, examples.rows());
  const auto [edges, genuine, fraud, variance] = exact_histogram(log_odds, examples);
  const auto [all_genuine, all_frauds] = examples.counts();
  // A row in a cell stands above the frauds of that cell and of all lower ones.
  std::vector<double> as_genuine(fraud.size()), as_fraud(fraud.size());
  double rows = all_genuine + all_frauds, frauds = all_frauds, lowered = 0, raised = 0;
  Precisions found{.influences = std::vector<double>(examples.size())};
  for (std::size_t cell = 0; cell < fraud.size(); ++cell) {
    const double precision = frauds / std::max(rows, 1.0);
    as_genuine[cell] = lowered -= fraud[cell] * precision / std::max(rows, 1.0);
    as_fraud[cell] = precision + (raised += fraud[cell] * (1 - precision) / std::max(rows, 1.0));
    found.sum += fraud[cell] * precision;
    rows -= genuine[cell] + fraud[cell];
    frauds -= fraud[cell];
  }
  for (std::size_t row = 0; row < examples.size(); ++row) {
    const auto cell = std::ranges::upper_bound(edges, log_odds[row]) - edges.begin();
    found.influences[row] =
        examples.labels[row] == Label::fraud ? as_fraud[cell] - found.sum / all_frauds : as_genuine[cell];
  }
  return found;
}

}  // namespace

Folds::Folds(const Table& table, std::uint64_t seed, int fold) : training(table.labels) {
  const std::vector<std::uint64_t> units = units_of(table);
  std::vector<Pick> held = pick_where(table.size(), [&](std::size_t row) {
    return table.labels[row] != Label::unlabelled &&
           static_cast<int>(kLocalFolds * coin(seed ^ kFoldKey, units[row])) == fold;
  });
  for (const Pick& pick : held) training[pick.row] = Label::unlabelled;
  for (const Label label : {Label::genuine, Label::fraud}) {
    if (std::ranges::contains(training, label)) continue;
    std::erase_if(held, [&](const Pick& pick) { return table.labels[pick.row] == label; });
    for (std::size_t row = 0; row < table.size(); ++row)
      training[row] = table.labels[row] == label ? label : training[row];
  }
  validation = take(Examples::of(table), held);
}

ScoreHistogram exact_histogram(std::span<const float> log_odds, const Examples& examples) {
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

void Evidence::add(const Scorer& before, const Scorer& after, const Examples& validation) {
  const Precisions from = precisions_of(before, validation);
  const Precisions to = precisions_of(after, validation);
  gain_ += to.sum - from.sum;
  for (std::size_t row = 0; row < validation.size(); ++row)
    variance_ += std::pow(to.influences[row] - from.influences[row], 2);
}

double Evidence::errors() const { return gain_ / std::sqrt(variance_); }

}  // namespace hanse
