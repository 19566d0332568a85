// Each band of like amounts puts up its best chain, followed through price changes. The chain with the most evidence
// takes its payments, and the bands that lost some try again.
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <queue>
#include <utility>

#include "participant/transactions/methods.hpp"

namespace hanse::transactions {
namespace {

// Logs of the chances that, from one payment to the next, an amount varies a little and a price changes.
constexpr double kUnequalAmount = -0.7;
constexpr double kPriceChange = -2.5;
constexpr double kUsualChange = 1.25;
constexpr double kLargestChange = 2;
// These two keep the work in proportion to the payments.
constexpr int kMostTries = 32;            // Of one band.
constexpr std::ptrdiff_t kMostNear = 48;  // Payments around one due date, among which to look for a new price.

struct Band {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
  int tries = 0;
};

struct Candidate {
  Chain chain;
  Band band;
  bool operator<(const Candidate& other) const { return chain.evidence < other.chain.evidence; }
};

class Search {
 public:
  Search(Payments payments, const Context& context) : payments_(payments), context_(context), taken_(payments.size()) {}

  std::vector<Found> run() {
    put_up_bands();
    std::vector<Found> found;
    while (!candidates_.empty()) {
      Candidate best = candidates_.top();
      candidates_.pop();
      if (std::ranges::none_of(best.chain.members, [&](std::uint32_t member) { return taken_[member]; })) {
        if (is_scrap(best)) continue;
        for (const std::uint32_t member : best.chain.members) taken_[member] = 1;
        found.push_back({std::move(best.chain.members), best.chain.rhythm->period});
      }
      if (++best.band.tries < kMostTries) put_up(best.band);
    }
    return found;
  }

 private:
  double amount(std::uint32_t place) const { return payments_[place].amount; }
  const Date& date(std::uint32_t place) const { return payments_[place].date; }
  std::uint32_t first_above(double limit) const {
    return std::ranges::upper_bound(payments_, limit, {}, &Payment::amount) - payments_.begin();
  }
  double count_between(double low, double high) const {
    return first_above(high) - first_above(std::nextafter(low, 0));
  }

  /// Whether a short chain is only the few amounts that happen to be alike in something that varies, such as interest.
  bool is_scrap(const Candidate& candidate) const {
    constexpr std::uint32_t kFurthest = 200;
    const auto& [chain, band] = candidate;
    if (chain.members.size() >= kLongChain || amount(band.first) == amount(band.end - 1)) return false;
    const Date& usual = date(chain.members[chain.members.size() / 2]);
    const std::uint32_t first =
        std::max(first_above(amount(band.first) / kLargestChange), band.first - std::min(band.first, kFurthest));
    const std::uint32_t end = std::min(first_above(amount(band.first) * kLargestChange), band.end + kFurthest);
    std::size_t same_day = 0;
    for (std::uint32_t place = first; place < end; ++place) {
      const bool at_month_end = usual.to_month_end() == 0 && date(place).to_month_end() == 0;
      same_day += taken_[place] == 0 && (date(place).of_month == usual.of_month || at_month_end);
    }
    // One day in thirty is the same by chance.
    return same_day > 2 * chain.members.size() + (end - first) / 10;
  }

  void put_up_bands() {
    const auto size = static_cast<std::uint32_t>(payments_.size());
    const auto end_of = [&](std::uint32_t from, double limit) {
      while (from < size && amount(from) <= limit) ++from;
      return from;
    };
    for (std::uint32_t first = 0, end = 0; first < size; first = end) {
      end = end_of(first, amount(first));
      if (end - first > 1) put_up({first, end});
    }
    // Bands of 4% that start every 2% hold any series that stays within 1% of its price.
    for (std::uint32_t first = 0, end = 0; end < size; first = end_of(first, amount(first) * (1 + 2 * kSameAmount))) {
      const std::uint32_t before = std::exchange(end, end_of(end, amount(first) * (1 + 4 * kSameAmount)));
      if (end > before && end - first > 2 && amount(first) != amount(end - 1)) put_up({first, end});
    }
    if (context_.one_counterparty && amount(size - 1) > amount(0) * (1 + 4 * kSameAmount)) put_up({0, size});
  }

  void put_up(Band band) {
    const bool equal = amount(band.first) == amount(band.end - 1);
    const auto day = [&](std::uint32_t place) { return date(place).day; };
    free_.clear();
    for (std::uint32_t place = band.first; place < band.end; ++place) {
      if (taken_[place] == 0) free_.push_back(place);
    }
    const std::size_t least = equal ? 2 : 3;
    if (free_.size() < least) return;
    if (!equal) std::ranges::sort(free_, {}, [&](std::uint32_t place) { return std::pair(day(place), place); });
    free_.erase(std::ranges::unique(free_, {}, day).begin(), free_.end());
    // With a payment on most days, any rhythm can be found and none means anything.
    if (2 * std::ssize(free_) > context_.days_observed) return;
    dates_.resize(free_.size());
    std::ranges::transform(free_, dates_.begin(), [&](std::uint32_t place) { return date(place); });

    Chain chain = best_chain(dates_, context_.days_observed, least);
    if (chain.members.empty()) return;
    for (std::uint32_t& member : chain.members) member = free_[member];
    if (!equal) chain.evidence += kUnequalAmount * static_cast<double>(chain.members.size());
    if (chain.evidence < kEnoughEvidence / 3) return;
    for (const int way : {-1, 1}) {
      std::ranges::reverse(chain.members);
      while (follow_price_change(chain, way, equal ? 0 : 2 * kSameAmount)) {
      }
    }
    if (chain.evidence >= kEnoughEvidence && chain.members.size() >= chain.rhythm->least_payments) {
      candidates_.push({std::move(chain), band});
    }
  }

  /// Calls visit(place, log chance) for each payment that is due this many periods after `from`, or before it.
  void each_due(const Rhythm& rhythm, std::uint32_t from, int periods, const auto& visit) {
    if (by_day_.empty()) {
      by_day_.resize(payments_.size());
      for (std::uint32_t place = 0; place < by_day_.size(); ++place) by_day_[place] = {date(place).day, place};
      boost::sort::pdqsort_branchless(by_day_.begin(), by_day_.end(),
                                      [](DayAndPlace one, DayAndPlace other) { return one.first < other.first; });
    }
    const int count = std::abs(periods), day = date(from).day;
    const int first = periods > 0 ? day + rhythm.shortest(count) : day - rhythm.longest(count);
    const int last = first + rhythm.longest(count) - rhythm.shortest(count);
    auto near = std::ranges::lower_bound(by_day_, first, {}, &DayAndPlace::first);
    if (by_day_.end() - near > kMostNear && near[kMostNear].first <= last) return;
    for (; near != by_day_.end() && near->first <= last; ++near) {
      const auto [earlier, later] = periods > 0 ? std::pair(from, near->second) : std::pair(near->second, from);
      if (std::max(amount(earlier), amount(later)) > kLargestChange * std::min(amount(earlier), amount(later)))
        continue;
      const double chance = step_chance(rhythm, date(earlier), date(later), count);
      if (std::isfinite(chance)) visit(near->second, chance);
    }
  }

  /// The payments at the price of `start` that follow it in rhythm, with the evidence of the steps between them.
  Chain run_from(const Rhythm& rhythm, std::uint32_t start, int way, double tolerance) {
    const double low = amount(start) / (1 + tolerance), high = amount(start) * (1 + tolerance);
    const auto at_price = [&](std::uint32_t place) { return amount(place) >= low && amount(place) <= high; };
    bool is_new = true;
    each_due(rhythm, start, -way, [&](std::uint32_t place, double) { is_new &= !at_price(place); });
    if (!is_new) return {};  // It is another series, which ran beside this one.
    Chain run{&rhythm, {start}};
    for (int periods = 1; periods <= kLongestStep; ++periods) {
      std::pair best{-HUGE_VAL, start};
      each_due(rhythm, run.members.back(), way * periods, [&](std::uint32_t place, double chance) {
        if (taken_[place] == 0 && at_price(place)) best = std::max(best, {chance, place});
      });
      if (best.second == start) continue;
      run.members.push_back(best.second);
      run.evidence += best.first + (tolerance > 0 ? kUnequalAmount : 0);
      run.periods += std::exchange(periods, 0);
    }
    const double alike = run.members.size() > 1 ? count_between(low, high) : 0;
    for (std::size_t taken = 1; taken < run.members.size(); ++taken) {
      run.evidence += std::log(context_.days_observed / (alike - static_cast<double>(taken)));
    }
    return run;
  }

  /// Adds the run at a new price that best continues the chain from its last member, and says whether to go on.
  bool follow_price_change(Chain& chain, int way, double tolerance) {
    const std::uint32_t last = chain.members.back();
    const double price = amount(last);
    Chain best;
    for (int periods = 1; periods <= 2; ++periods) {
      each_due(*chain.rhythm, last, way * periods, [&](std::uint32_t place, double chance) {
        if (taken_[place] != 0) return;
        Chain run = run_from(*chain.rhythm, place, way, tolerance);
        // A price that is paid only once has nothing but its date to show for itself.
        if (run.members.empty() || (run.members.size() == 1 && chance < kOnTime)) return;
        if (!Chain::is_steady(chain.members.size() + run.members.size(), chain.periods + periods + run.periods)) return;
        const double change = std::max({amount(place) / price, price / amount(place), kUsualChange});
        const double own = count_between(price / (1 + tolerance), price * (1 + tolerance)) + std::ssize(run.members);
        const double rivals = std::max(count_between(price / change, price * change) - own, 0.0) + 1;
        // A larger change is also a rarer one.
        run.evidence +=
            chance + kPriceChange + std::log(context_.days_observed / rivals) - 4 * std::log(change / kUsualChange);
        run.periods += periods;
        if (run.evidence > best.evidence) best = std::move(run);
      });
    }
    chain.members.insert(chain.members.end(), best.members.begin(), best.members.end());
    chain.periods += best.periods;
    chain.evidence += best.evidence;
    return best.members.size() > 1;
  }

  using DayAndPlace = std::pair<int, std::uint32_t>;

  Payments payments_;
  Context context_;
  std::vector<std::uint8_t> taken_;
  std::vector<DayAndPlace> by_day_;  // Empty until a chain needs it.
  std::priority_queue<Candidate> candidates_;
  std::vector<std::uint32_t> free_;  // A band's payments that no series has taken, one a day.
  std::vector<Date> dates_;
};

}  // namespace

std::vector<Found> find_by_rhythm(Payments payments, const Context& context) { return Search(payments, context).run(); }

}  // namespace hanse::transactions
