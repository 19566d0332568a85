// An amount recurs if it and its neighbours are frequent, and all fall at about the same place in their months.
#include <array>
#include <bit>

#include "participant/transactions/methods.hpp"

namespace hanse::transactions {
namespace {

constexpr std::size_t kLeastPayments = 6;
constexpr int kMostDaysApart = 3;
constexpr std::size_t kCalendars = 4;

/// Mondays to Fridays from `first` to `last`, both included.
int business_days(int first, int last) {
  const auto before = [](int day) { return (day - weekday_of(day) + 3) / 7 * 5 + std::min(weekday_of(day), 5); };
  return before(last + 1) - before(first);
}

std::array<int, kCalendars> places_in_month(const Date& date) {
  const int to_end = date.to_month_end();
  return {date.of_month, business_days(date.day - date.of_month + 1, date.day), to_end,
          business_days(date.day, date.day + to_end)};
}

/// Which places of the month a sliding range of payments takes up, in each of the four ways to count.
class Places {
 public:
  void change(const Date& date, int by) {
    const auto places = places_in_month(date);
    for (std::size_t way = 0; way < kCalendars; ++way) {
      const std::uint32_t bit = 1U << places[way];
      taken_[way] = (counts_[way][places[way]] += by) > 0 ? taken_[way] | bit : taken_[way] & ~bit;
    }
  }

  bool are_close() const {
    return std::ranges::any_of(
        taken_, [](std::uint32_t bits) { return bits >> std::countr_zero(bits) < 2U << kMostDaysApart; });
  }

 private:
  std::array<std::array<int, 32>, kCalendars> counts_{};
  std::array<std::uint32_t, kCalendars> taken_{};
};

}  // namespace

std::vector<Found> find_by_rules(Payments payments) {
  std::vector<Found> found;
  Places places;
  std::size_t low = 0, high = 0;
  for (std::uint32_t i = 0; i < payments.size(); ++i) {
    const double amount = payments[i].amount;
    const double reach = amount * (kSameAmount + 1e-12);  // An amount exactly 1% away counts, however it rounds.
    for (; high < payments.size() && payments[high].amount - amount <= reach; ++high)
      places.change(payments[high].date, 1);
    for (; amount - payments[low].amount > reach; ++low) places.change(payments[low].date, -1);
    if (high - low < kLeastPayments || !places.are_close()) continue;
    if (found.empty() || found.back().members.back() < low) found.emplace_back();
    found.back().members.push_back(i);
  }
  return found;
}

}  // namespace hanse::transactions
