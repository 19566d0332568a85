#include "participant/transactions/recurring.hpp"

#include <tbb/parallel_for.h>

#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>

#include "common/base/stop.hpp"
#include "participant/transactions/methods.hpp"

namespace hanse::transactions {
namespace {

constexpr int kMostOverdue = 45;  // Days after which even a yearly series counts as stopped.

template <class T>
T median(std::vector<T> values) {
  std::ranges::nth_element(values, values.begin() + values.size() / 2);
  return values[values.size() / 2];
}

std::optional<Period> period_of(std::span<const Transaction> payments) {
  std::vector<int> gaps;
  for (std::size_t i = 1; i < payments.size(); ++i) gaps.push_back(payments[i].day - payments[i - 1].day);
  const int gap = gaps.empty() ? 0 : median(std::move(gaps));
  const auto* nearest =
      std::ranges::min_element(kRhythms, {}, [&](const Rhythm& each) { return std::abs(each.days - gap); });
  return std::abs(nearest->days - gap) <= nearest->slack ? std::optional(nearest->period) : std::nullopt;
}

/// Each recent payment votes for the days on which it would fall next, so that one shifted payment moves nothing.
int next_due(const Rhythm& rhythm, std::span<const Transaction> payments) {
  constexpr std::size_t kVoters = 12;
  const int about = payments.back().day + rhythm.days;
  std::vector<int> votes;
  for (const Transaction& payment : payments.last(std::min(payments.size(), kVoters))) {
    const Date date(payment.day);
    const double length = rhythm.months > 0 ? rhythm.months * 365.25 / 12 : rhythm.days;
    const auto periods = static_cast<int>(std::lround((about - date.day) / length));
    const int month = date.month + periods * rhythm.months;
    const int of_month = date.to_month_end() == 0 && date.of_month != 30 ? 31 : date.of_month;
    votes.push_back(rhythm.months == 0 ? date.day + periods * rhythm.days
                                       : std::min(first_day_of(month) + of_month, first_day_of(month + 1)) - 1);
  }
  // The commonest vote, and among equals the latest payment's.
  return *std::max_element(votes.rbegin(), votes.rend(), [&](int one, int other) {
    return std::ranges::count(votes, one) < std::ranges::count(votes, other);
  });
}

Series describe(std::vector<Transaction> payments, std::optional<Period> period, int last_day) {
  const auto by_date = [](const Transaction& payment) { return std::pair(payment.day, payment.amount); };
  if (!std::ranges::is_sorted(payments, {}, by_date)) std::ranges::sort(payments, {}, by_date);
  Series series{.period = period ? period : period_of(payments)};
  std::vector<double> recent;
  for (const Transaction& payment : std::span(payments).last(std::min<std::size_t>(payments.size(), 3)))
    recent.push_back(payment.amount);
  series.usual_amount = median(std::move(recent));
  // The thesis's methods look for monthly payments.
  const Rhythm& rhythm = rhythm_of(series.period.value_or(Period::monthly));
  const int due = next_due(rhythm, payments);
  series.stopped = last_day > due + std::min(rhythm.longest(1), kMostOverdue);
  if (series.period && !series.stopped) series.next_day = due;
  series.payments = std::move(payments);
  return series;
}

/// A transaction as it is sorted: by the flow that it belongs to, then by the size of its amount, then by date.
struct Entry {
  std::uint64_t flow;
  std::uint64_t size;  // The bits of a positive double, which ascend with it.
  std::int32_t day;
  std::uint32_t place;
  auto operator<=>(const Entry&) const = default;
};

std::vector<Entry> sorted_entries(std::span<const Transaction> transactions, bool by_counterparty) {
  std::vector<Entry> entries;
  entries.reserve(transactions.size());
  for (std::uint32_t place = 0; place < transactions.size(); ++place) {
    const Transaction& each = transactions[place];
    if (!(std::abs(each.amount) > 0)) continue;
    const std::uint64_t flow = (by_counterparty ? each.counterparty : 0) + 2ULL * each.direction + (each.amount < 0);
    entries.push_back({flow, std::bit_cast<std::uint64_t>(std::abs(each.amount)), each.day, place});
  }
  boost::sort::pdqsort_branchless(entries.begin(), entries.end(), [](const Entry& one, const Entry& other) {
    return one.flow != other.flow   ? one.flow < other.flow
           : one.size != other.size ? one.size < other.size
                                    : one < other;
  });
  return entries;
}

}  // namespace

std::vector<Series> find_series(const TransactionLog& log, const Account& account, Method method) {
  const std::span<const Transaction> transactions = log.of(account);
  const std::vector<Entry> entries = sorted_entries(transactions, method == Method::automatic);
  const auto [first, last] = std::ranges::minmax(transactions, {}, &Transaction::day);
  std::vector<Series> all;
  std::vector<Payment> payments;
  for (std::span<const Entry> rest = entries; !rest.empty(); rest = rest.subspan(payments.size())) {
    payments.clear();
    for (std::size_t i = 0; i < rest.size() && rest[i].flow == rest[0].flow; ++i) {
      payments.push_back({std::bit_cast<double>(rest[i].size), Date(rest[i].day)});
    }
    const Context context{last.day - first.day + 1, transactions[rest[0].place].counterparty != 0};
    for (const Found& found : method == Method::rules    ? find_by_rules(payments)
                              : method == Method::dbscan ? find_by_dbscan(payments)
                                                         : find_by_rhythm(payments, context)) {
      std::vector<Transaction> members(found.members.size());
      std::ranges::transform(found.members, members.begin(),
                             [&](auto member) { return transactions[rest[member].place]; });
      all.push_back(describe(std::move(members), found.period, log.last_day));
    }
  }
  std::ranges::sort(all, {}, [](const Series& one) {
    const Transaction& start = one.payments.front();
    return std::tuple(start.day, start.amount, start.counterparty, start.row);
  });
  return all;
}

std::vector<Series> find_series(const TransactionLog& log, Method method) {
  std::vector<std::vector<Series>> by_account(log.accounts.size());
  tbb::parallel_for(std::size_t{0}, by_account.size(), [&](std::size_t account) {
    stop_if_asked();
    by_account[account] = find_series(log, log.accounts[account], method);
  });
  std::vector<Series> all;
  for (auto& series : by_account) std::ranges::move(series, std::back_inserter(all));
  return all;
}

}  // namespace hanse::transactions
