#include "participant/transactions/rhythm.hpp"

#include <cmath>
#include <optional>
#include <utility>

namespace hanse::transactions {
namespace {

// Logarithms of chances. Half of all steps are exact, a weekend explains some, and one payment in twelve is missed.
constexpr std::array<double, 6> kDaysOff{-0.6, -2.2, -2.8, -3.3, -4.0, -4.8};
constexpr double kMissed = -2.5;

struct Days {
  int first = 0;
  int last = 0;

  int distance(Days other) const { return std::max({0, other.first - last, first - other.last}); }
  /// A payment on a Monday or a Friday may have been due on the weekend beside it.
  Days widened_like(int day) const {
    const int weekday = weekday_of(day);
    return {first - (weekday == 0 ? 2 : 0), last + (weekday == 4 ? 2 : 0)};
  }
};

Days due_after(const Rhythm& rhythm, const Date& from, int periods) {
  if (rhythm.months == 0) return {from.day + periods * rhythm.days, from.day + periods * rhythm.days};
  const int month = from.month + periods * rhythm.months;
  const int same_day = first_day_of(month) + from.of_month - 1;
  if (from.of_month < 28) return {same_day, same_day};
  const int month_end = first_day_of(month + 1) - 1;
  return {std::min(same_day, month_end), from.to_month_end() == 0 ? month_end : std::min(same_day, month_end)};
}

/// By chance, each further member would be any of the dates that are left, on any of the days observed.
double evidence_of(double log_chances, std::size_t members, std::size_t dates, int days_observed) {
  double evidence = log_chances, odds = 1;
  for (std::size_t taken = 1; taken < members; ++taken) {
    odds *= days_observed / static_cast<double>(dates - taken);
    if (odds > 1e200) evidence += std::log(std::exchange(odds, 1));
  }
  return evidence + std::log(odds);
}

/// Whether the chain is only a lucky stretch of dates that share a day of the month.
bool is_lucky_stretch(const Chain& chain, std::span<const Date> dates) {
  const std::size_t members = chain.members.size();
  if (chain.rhythm->months == 0 || (members >= kLongChain && 8 * members >= 7U * (chain.periods + 1))) return false;
  const int usual = dates[chain.members[members / 2]].of_month;
  const auto is_alike = [&](const Date& date) { return (date.of_month - usual + 33) % 31 <= 4; };
  auto others = std::ranges::count_if(dates, is_alike);
  for (const std::uint32_t member : chain.members) others -= is_alike(dates[member]);
  // Of dates on any day, one in six is this close.
  const auto by_chance = (std::ssize(dates) - static_cast<std::ptrdiff_t>(members) - others) / 5;
  return 3 * (others - by_chance) > static_cast<std::ptrdiff_t>(members);
}

/// For each rhythm, a byte that counts the pairs of dates one period apart. Most bands are a few unrelated payments,
/// and this rules them out cheaply. Many dates are not counted, and get the most.
std::uint64_t single_steps(std::span<const Date> dates) {
  constexpr std::size_t kMostDates = 22;  // Their pairs fit a byte.
  static const auto by_gap = [] {
    std::array<std::uint64_t, 400> all{};
    for (std::size_t index = 0; index < kRhythms.size(); ++index) {
      for (int gap = kRhythms[index].shortest(1); gap <= kRhythms[index].longest(1); ++gap)
        all[gap] += 1ULL << 8 * index;
    }
    return all;
  }();
  if (dates.size() > kMostDates) return UINT64_MAX;
  std::uint64_t counts = 0;
  for (std::size_t to = 1; to < dates.size(); ++to) {
    for (const Date& from : dates.first(to))
      counts += by_gap[std::min<std::size_t>(dates[to].day - from.day, by_gap.size() - 1)];
  }
  return counts;
}

struct Link {
  double gain = 0;  // Of the best chain that ends here.
  double chance = 0;
  std::uint32_t previous = 0;
  int periods = 0;  // Zero at a chain's start.
};

/// Viterbi's algorithm over the dates. A step pays where it is likelier than meeting an unrelated date on that day.
Chain best_chain_in(const Rhythm& rhythm, std::span<const Date> dates, int days_observed) {
  const auto count = static_cast<double>(dates.size());
  const double unrelated = std::max(count - 1.0 * (dates.back().day - dates.front().day) / rhythm.days, count / 4);
  std::optional<double> rarity;
  thread_local std::vector<Link> links;
  links.assign(dates.size(), {});
  std::array<std::uint32_t, kLongestStep + 1> earliest{};
  std::uint32_t end = 0;
  for (std::uint32_t to = 1; to < dates.size(); ++to) {
    for (int periods = 1; periods <= kLongestStep; ++periods) {
      std::uint32_t& first = earliest[periods];
      while (dates[to].day - dates[first].day > rhythm.longest(periods)) ++first;
      for (auto from = first; dates[to].day - dates[from].day >= rhythm.shortest(periods); ++from) {
        if (!rarity) rarity = std::log(days_observed / unrelated);
        if (links[from].gain + *rarity + (periods - 1) * kMissed <= links[to].gain) continue;
        const double chance = step_chance(rhythm, dates[from], dates[to], periods);
        const double gain = links[from].gain + chance + *rarity;
        if (gain > links[to].gain) links[to] = {gain, chance, from, periods};
      }
    }
    if (links[to].gain > links[end].gain) end = to;
  }
  if (end == 0) return {};
  Chain chain{&rhythm, {end}};
  for (; links[end].periods > 0; end = links[end].previous) {
    chain.members.push_back(links[end].previous);
    chain.periods += links[end].periods;
    chain.evidence += links[end].chance;
  }
  std::ranges::reverse(chain.members);
  chain.evidence = evidence_of(chain.evidence, chain.members.size(), dates.size(), days_observed);
  return chain;
}

/// Walks back from the last date by the likeliest steps.
bool ends_a_chain_in(const Rhythm& rhythm, std::span<const Date> dates, int days_observed) {
  Chain chain{&rhythm, {static_cast<std::uint32_t>(dates.size() - 1)}};
  double chances = 0;
  while (chain.members.size() < kLongChain) {
    const Date& to = dates[chain.members.back()];
    Link best{.chance = -HUGE_VAL};
    for (int periods = 1; periods <= 2 && best.periods == 0; ++periods) {
      auto from = std::ranges::lower_bound(dates, to.day - rhythm.longest(periods), {}, &Date::day);
      for (; to.day - from->day >= rhythm.shortest(periods); ++from) {
        const double chance = step_chance(rhythm, *from, to, periods);
        if (chance > best.chance) best = {0, chance, static_cast<std::uint32_t>(from - dates.begin()), periods};
      }
    }
    if (best.periods == 0) return false;
    chain.members.push_back(best.previous);
    chain.periods += best.periods;
    chances += best.chance;
    if (chain.members.size() >= rhythm.least_payments && chain.is_steady() &&
        evidence_of(chances, chain.members.size(), dates.size(), days_observed) >= kEnoughEvidence) {
      return true;
    }
  }
  // A long series is most of its own dates, which a dozen of them cannot outweigh.
  return chain.is_steady() && static_cast<int>(dates.size()) * rhythm.days < 2 * days_observed;
}

}  // namespace

double step_chance(const Rhythm& rhythm, const Date& from, const Date& to, int periods) {
  const Days due = due_after(rhythm, from, periods), paid{to.day, to.day};
  const int off = due.distance(paid);
  if (off > rhythm.slack) return -HUGE_VAL;
  const bool over_weekend =
      off > 0 && rhythm.months > 0 && due.widened_like(from.day).distance(paid.widened_like(to.day)) == 0;
  return (over_weekend ? kOnTime : kDaysOff[off]) + (periods - 1) * kMissed;
}

Chain best_chain(std::span<const Date> dates, int days_observed, std::size_t least_members) {
  Chain best;
  if (dates.size() < least_members) return best;
  std::uint64_t steps = single_steps(dates);
  for (const Rhythm& rhythm : kRhythms) {
    const std::size_t needed = std::max(least_members, rhythm.least_payments / 2);
    if ((std::exchange(steps, steps >> 8) & 0xff) < needed - 1 - needed / 3) continue;  // No chain could be steady.
    const auto room = static_cast<std::size_t>((dates.back().day - dates.front().day) / rhythm.shortest(1)) + 1;
    const std::size_t most = std::min(dates.size(), room);
    // A rhythm with room for no more payments than the best chain has cannot do better.
    if (most < needed || most < best.members.size()) continue;
    Chain chain = best_chain_in(rhythm, dates, days_observed);
    if (chain.members.size() < needed || chain.evidence <= best.evidence || !chain.is_steady()) continue;
    if (!is_lucky_stretch(chain, dates)) best = std::move(chain);
  }
  return best;
}

bool ends_a_chain(std::span<const Date> dates, int days_observed) {
  return std::ranges::any_of(kRhythms, [&](const Rhythm& rhythm) {
    return dates.size() >= rhythm.least_payments && ends_a_chain_in(rhythm, dates, days_observed);
  });
}

}  // namespace hanse::transactions
