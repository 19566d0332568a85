#include "common/learn/customers.hpp"

#include <algorithm>

namespace hanse {
namespace {

constexpr double kFraudsEach = 3;  // More from one customer are mostly one episode, and teach little more.

/// The rows of one class, with no customer counted more than `clip` times, and the variance of that count.
std::pair<double, double> count_rows(Inquiry& inquiry, std::size_t label, double clip, double share) {
  Query query{.purpose = Purpose::scaling, .body = Histogram{.axes = {Axis{}}, .clip = clip}};
  query.selection.rates[1 - label] = 0;
  const Estimate answer = inquiry.ask(query, share * inquiry.left());
  return {std::max({answer.sum[2 * label], answer.deviation() / 2, 1.0}), answer.variance};
}

}  // namespace

Counts weigh_customers(Inquiry& inquiry, const Counts& counts) {
  const double customers = counts.genuine + counts.frauds;
  double genuine = 0;
  for (double clip = 4; clip <= kMostUnitRows; clip *= 4) {  // Until the clip leaves most customers whole.
    genuine = std::max(genuine, count_rows(inquiry, 0, clip, 0.012).first);
    if (genuine < 0.6 * clip * customers) break;
  }
  const double rows_each = genuine / customers;
  if (rows_each < 1.5) return counts;
  const double clip = std::min(rows_each, kFraudsEach);
  const auto [frauds, variance] = count_rows(inquiry, 1, clip, 0.03);
  inquiry.widen_clips({.clip = clip, .genuine_rows = rows_each});
  // The clip hides some frauds, so the rate is less sure than its noise says.
  return {genuine, frauds, variance + std::pow(frauds / 2, 2)};
}

}  // namespace hanse
