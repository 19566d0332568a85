#include "common/learn/customers.hpp"

#include <algorithm>
#include <numeric>

namespace hanse {
namespace {

constexpr double kFraudsEach = 1.2;  // More from one customer are mostly one episode, and teach little more.

/// Of one class, with each customer's rows clipped to `clip`.
Request one_class(Query query, std::size_t label, double clip, double share) {
  query.selection.rates[1 - label] = 0;
  std::get<Histogram>(query.body).clip = clip;
  return {std::move(query), share};
}

/// The rows of one class, and the variance of that count.
std::pair<double, double> count_rows(Inquiry& inquiry, std::size_t label, double clip, double share) {
  const Query all{.purpose = Purpose::scaling, .body = Histogram{.axes = {Axis{}}}};
  const Estimate answer = inquiry.ask({one_class(all, label, clip, share)}).front();
  return {std::max({answer.sum[2 * label], answer.deviation() / 2, 1.0}), answer.variance};
}

}  // namespace

void weigh_customers(Inquiry& inquiry, Scaling& scaling) {
  const double customers = scaling.counts.genuine + scaling.counts.frauds;
  double genuine = 0;
  for (std::size_t clip = 4; clip <= kMostUnitRows; clip *= 4) {  // Until the clip leaves most customers whole.
    genuine = std::max(genuine, count_rows(inquiry, 0, clip, 1.0 / 9).first);
    if (genuine < 0.6 * clip * customers) break;
  }
  const double rows_each = genuine / customers;
  if (rows_each < kFraudsEach) return;
  const auto [frauds, variance] = count_rows(inquiry, 1, 2 * kFraudsEach, inquiry.left());
  scaling.units = {.clip = kFraudsEach, .genuine_rows = rows_each};
  // The clip hides some frauds, so the rate is less sure than its noise says.
  scaling.counts = {genuine, frauds, variance + std::pow(frauds / 2, 2)};
}

// A clip that holds a customer's genuine rows brings noise that hides the few with high scores. Weighed by their odds,
// they fit under a fraud's clip. So the genuine rows are counted both ways, and each cell trusts the surer count.
Estimate count_customers_rows(Inquiry& inquiry, const Query& scores, double share) {
  const Units& units = inquiry.units();
  const double clip = std::min(4 * units.clip, 2 * units.genuine_rows);
  Request weighed = one_class(scores, 0, clip, 0.4 * share);
  std::get<Histogram>(weighed.query.body).residuals = true;
  const std::vector<Estimate> answers = inquiry.ask(
      {one_class(scores, 1, clip, 0.4 * share), one_class(scores, 0, 2 * units.genuine_rows, 0.2 * share), weighed});
  const std::vector<float>& edges = std::get<Histogram>(scores.body).axes.front().edges;
  const auto blend = [&](std::vector<double>& counts, std::span<const double> plain, std::span<const double> light) {
    for (std::size_t k = 0; k <= edges.size(); ++k) {
      const double middle = k == 0 ? -kMostPilot : std::midpoint(edges[k - 1], edges[std::min(k, edges.size() - 1)]);
      const double odds = std::exp(std::min(0.0, middle));
      counts[k] = (plain[k] * answers[2].variance + light[k] * odds * answers[1].variance) /
                  (answers[2].variance + odds * odds * answers[1].variance);
    }
  };
  Estimate rows = answers[0];
  blend(rows.sum, answers[1].sum, answers[2].sum);
  for (std::size_t bank = 0; bank < rows.by_bank.size(); ++bank)
    blend(rows.by_bank[bank], answers[1].by_bank[bank], answers[2].by_bank[bank]);
  return rows;
}

}  // namespace hanse
