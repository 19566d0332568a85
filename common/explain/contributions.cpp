#include "common/explain/contributions.hpp"

#include <algorithm>
#include <utility>

#include "common/explain/tree_shapley.hpp"

namespace hanse {
namespace {

using Values = std::vector<float>;

constexpr float kLeastReason = 1e-3F;  // In log-odds: a thousandth of the odds.

Values values_of(const Feature& feature, const Rows& rows) {
  Values values(rows.count);
  add(feature, rows, values);
  return values;
}

Values log_odds_of(const Scorer& scorer, const Rows& rows) {
  Values log_odds(rows.count);
  score(scorer, rows, log_odds);
  return log_odds;
}

void credit(Contributions& whole, std::uint32_t input, const auto& amount_for_row) {
  Values& values = whole.by_input[input];
  values.resize(whole.log_odds.size());
  for (std::size_t row = 0; row < values.size(); ++row) values[row] += amount_for_row(row);
}

/// Shares what a part earned through a cut or a curve among the inputs that moved the part the way it went. Sharing
/// among all in proportion would divide by their sum, which is near zero wherever they cancel.
void pass_through(Contributions& whole, const Contributions& part, const Values& earned) {
  const auto with_the_move = [&](const Values& values, std::size_t row) {
    return part.log_odds[row] >= part.base ? std::max(values[row], 0.0F) : std::min(values[row], 0.0F);
  };
  Values totals(earned.size());
  for (const auto& [input, values] : part.by_input) {
    for (std::size_t row = 0; row < totals.size(); ++row) totals[row] += with_the_move(values, row);
  }
  for (const auto& [input, values] : part.by_input) {
    credit(whole, input, [&](std::size_t row) {
      return totals[row] != 0 ? with_the_move(values, row) / totals[row] * earned[row] : 0;
    });
  }
}

/// Turns contributions to a probability into contributions to its log-odds.
void to_log_odds(Contributions& whole) {
  Contributions shares{whole.base, whole.log_odds, std::exchange(whole.by_input, {})};
  Values changes = whole.log_odds;
  for (float& change : changes) change -= whole.base;
  pass_through(whole, shares, changes);
}

class Explanation {
 public:
  Explanation(const Columns& reference, const Rows& rows) : reference_{reference, 0, 1}, rows_(rows) {}

  Contributions of(const Scorer& scorer) const {
    Contributions whole{.log_odds = log_odds_of(scorer, rows_)};
    std::visit([&](const auto& form) { split(form, whole); }, scorer.form);
    return whole;
  }

 private:
  void split(const Additive& additive, Contributions& whole) const {
    whole.base = additive.intercept;
    for (const Feature& term : additive.terms) {
      const Values values = values_of(term, rows_);
      const float usual = values_of(term, reference_)[0];
      whole.base += usual;
      credit(whole, term.input, [&](std::size_t row) { return values[row] - usual; });
    }
  }

  // With S = (A + Aᵀ)/2, xᵀAx − rᵀAr = (x − r)ᵀS(x + r), and that sum's terms are the Shapley values.
  void split(const Quadratic& quadratic, Contributions& whole) const {
    whole.base = log_odds_of({quadratic}, reference_)[0];
    Columns x{Values(rows_.count, 1)};
    Values usual{1};
    for (const Feature& feature : quadratic.features) {
      x.push_back(values_of(feature, rows_));
      usual.push_back(values_of(feature, reference_)[0]);
    }
    for (std::size_t j = 1, width = x.size(); j < width; ++j) {
      Values slopes(rows_.count);
      for (std::size_t k = 0; k < width; ++k) {
        const float entry = (quadratic.matrix[j * width + k] + quadratic.matrix[k * width + j]) / 2;
        const float centre = usual[k];
        for (std::size_t row = 0; row < slopes.size(); ++row) slopes[row] += entry * (x[k][row] + centre);
      }
      credit(whole, quadratic.features[j - 1].input,
             [&](std::size_t row) { return (x[j][row] - usual[j]) * slopes[row]; });
    }
  }

  void split(const Sum& sum, Contributions& whole) const {
    whole.base = sum.intercept;
    for (std::size_t k = 0; k < sum.parts.size(); ++k) {
      const Contributions part = of(sum.parts[k]);
      const float weight = sum.weights[k];
      whole.base += weight * part.base;
      for (const auto& [input, values] : part.by_input) {
        credit(whole, input, [&](std::size_t row) { return weight * values[row]; });
      }
    }
  }

  void split(const Average& average, Contributions& whole) const {
    Average at_reference;
    for (const Scorer& scorer : average.parts) {
      const Contributions part = of(scorer);
      at_reference.parts.push_back({Additive{part.base}});
      Values earned = part.log_odds;
      for (float& change : earned) change = static_cast<float>(probability(change) - probability(part.base));
      pass_through(whole, part, earned);
    }
    whole.base = log_odds_of({at_reference}, reference_)[0];
    to_log_odds(whole);
  }

  // The bands that dropped rows fall into only order them, so that fall is kept apart from the inputs' contributions.
  void split(const Cascade& cascade, Contributions& whole) const {
    std::vector<bool> decided(rows_.count);
    Values explained(rows_.count);
    for (std::size_t stage = 0; stage < cascade.parts.size(); ++stage) {
      const Contributions part = of(cascade.parts[stage]);
      Values decides(rows_.count);
      for (std::size_t row = 0; row < decides.size(); ++row) {
        if (decided[row] || (stage < cascade.cuts.size() && part.log_odds[row] >= cascade.cuts[stage])) continue;
        decided[row] = true;
        decides[row] = 1;
        explained[row] = part.log_odds[row] - part.base;
      }
      for (const auto& [input, values] : part.by_input) {
        credit(whole, input, [&](std::size_t row) { return decides[row] * values[row]; });
      }
      whole.base = part.base;
    }
    credit(whole, kDroppedEarly, [&](std::size_t row) { return whole.log_odds[row] - whole.base - explained[row]; });
  }

  void split(const Trees& trees, Contributions& whole) const {
    std::vector<Contributions> parts;
    std::vector<const float*> columns;
    Values usual;
    for (const std::uint32_t input : trees.inputs) {
      columns.push_back(rows_.column(input));
      usual.push_back(*reference_.column(input));
    }
    for (const Scorer& scorer : trees.parts) {
      const Contributions& part = parts.emplace_back(of(scorer));
      columns.push_back(part.log_odds.data());
      usual.push_back(part.base);
    }
    const TreeShapley earned = tree_shapley(trees.trees, usual, columns, rows_.count);
    for (std::size_t k = 0; k < trees.inputs.size(); ++k) {
      credit(whole, trees.inputs[k], [&](std::size_t row) { return earned.by_column[k][row]; });
    }
    for (std::size_t k = 0; k < parts.size(); ++k) {
      pass_through(whole, parts[k], earned.by_column[trees.inputs.size() + k]);
    }
    const Tree lone_leaf{Node{.value = earned.base}};
    whole.base = log_odds_of({Trees{.trees = {lone_leaf}, .shares = trees.shares}}, reference_)[0];
    if (trees.shares) to_log_odds(whole);
  }

  Rows reference_;
  Rows rows_;
};

}  // namespace

Contributions explain(const Scorer& scorer, const Columns& reference, const Rows& rows) {
  return Explanation(reference, rows).of(scorer);
}

std::vector<Reason> top_reasons(const Contributions& contributions, std::size_t count) {
  std::vector<Reason> reasons(contributions.log_odds.size() * count);
  for (const auto& [input, values] : contributions.by_input) {
    for (std::size_t row = 0; row < values.size() && input != kDroppedEarly && count > 0; ++row) {
      Reason* const best = &reasons[row * count];
      if (values[row] <= std::max(best[count - 1].contribution, kLeastReason)) continue;
      std::size_t place = count - 1;
      for (; place > 0 && best[place - 1].contribution < values[row]; --place) best[place] = best[place - 1];
      best[place] = {input, values[row]};
    }
  }
  return reasons;
}

}  // namespace hanse
