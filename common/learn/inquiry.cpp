#include "common/learn/inquiry.hpp"

#include <algorithm>

namespace hanse {
namespace {

Cost with_units(Cost cost, std::int64_t units) {
  std::visit([&](auto& amount) { amount.units = units; }, cost);
  return cost;
}

void widen(Query& query, const Units& units) {
  if (query.kind() == QueryKind::local_fit) return;  // Its clip is already that of a whole unit's loss.
  std::visit([&](auto& body) { body.clip *= units.clip; }, query.body);
  const auto* histogram = std::get_if<Histogram>(&query.body);
  if (histogram != nullptr && histogram->residuals) return;
  if (auto* gradient = std::get_if<Gradient>(&query.body)) {
    gradient->clip *= 2;  // A row's clip is set under a fraud's usual gradient, and a customer's must hold several.
    return;
  }
  query.selection.weights[0] *= static_cast<float>(units.genuine_weight(query.selection.rates[0]));
}

}  // namespace

void Estimate::add(std::vector<double> bank, double bank_variance) {
  sum.resize(bank.size());
  std::ranges::transform(sum, bank, sum.begin(), std::plus());
  by_bank.push_back(std::move(bank));
  variance += bank_variance;
}

Cost share_of(const Cost& cost, double share) {
  return with_units(cost, static_cast<std::int64_t>(share * static_cast<double>(units_of(cost))));
}

Inquiry::Inquiry(Source& source, std::optional<PerFold<Cost>> budget) : source_(&source), budget_(budget) {}

std::vector<Estimate> Inquiry::ask(std::vector<Request> batch) {
  std::vector<Query> queries;
  for (auto& [query, share] : batch) {
    Selection& selection = query.selection;
    selection.sieves.insert(selection.sieves.begin(), scope_.sieves.begin(), scope_.sieves.end());
    if (scope_.pseudo_labels && query.fold == Fold::train) selection.pseudo_labels = scope_.pseudo_labels;
    selection.rates[0] *= scope_.genuine_rate;
    if (query.fold == Fold::train && units_.clip > 1) widen(query, units_);
    query.cost = kLeastEpsilon;
    if (budget_) {
      const auto fold = std::to_underlying(query.fold);
      const Cost& whole = (*budget_)[fold];
      const std::int64_t least = least_units();
      const std::int64_t units =
          std::min(std::max(units_of(share_of(whole, share)), least), units_of(whole) - spent_[fold]);
      if (units < least) fail("the run's budget is too small for its queries: raise epsilon");
      query.cost = with_units(whole, units);
      spent_[fold] += units;
    }
    queries.push_back(std::move(query));
  }
  return source_->ask(std::move(queries));
}

Estimate Inquiry::ask(Query query, double share) { return std::move(ask({{std::move(query), share}}).front()); }

Inquiry Inquiry::part(double train_share, double validation_share, const Scope& scope) {
  Inquiry part(*source_, budget_);
  const PerFold<double> shares{train_share, validation_share, 0};
  for (std::size_t fold = 0; budget_ && fold < shares.size(); ++fold) {
    const Cost& whole = (*budget_)[fold];
    const std::int64_t units = std::min(units_of(share_of(whole, shares[fold])), units_of(whole) - spent_[fold]);
    (*part.budget_)[fold] = with_units(whole, units);
    spent_[fold] += units;
  }
  part.units_ = units_;
  part.scope_ = scope_;
  part.scope_.sieves.insert(part.scope_.sieves.end(), scope.sieves.begin(), scope.sieves.end());
  if (scope.pseudo_labels) part.scope_.pseudo_labels = scope.pseudo_labels;
  part.scope_.genuine_rate *= scope.genuine_rate;
  return part;
}

double Inquiry::left(Fold fold) const {
  const auto index = std::to_underlying(fold);
  return budget_ ? 1 - static_cast<double>(spent_[index]) / static_cast<double>(units_of((*budget_)[index])) : 1;
}

double Inquiry::least_share() const {
  return budget_ ? static_cast<double>(least_units()) / static_cast<double>(units_of(budget_->front())) : 0;
}

double Inquiry::pick(Norms norms) const { return is_gaussian() ? norms.l2 : norms.l1; }

double Inquiry::deviation(double share, Norms sensitivity, Fold fold) const {
  if (!budget_) return 0;
  const double cost = share * epsilon_or_rho((*budget_)[std::to_underlying(fold)]);
  const double variance = is_gaussian() ? 1 / (2 * cost) : 2 / (cost * cost);
  return units_.clip * pick(sensitivity) * std::sqrt(variance * source_->noises(fold));
}

double Inquiry::share_for(double wanted, Norms sensitivity) const {
  return std::pow(deviation(1, sensitivity) / wanted, is_gaussian() ? 2 : 1);
}

}  // namespace hanse
