#include "participant/transactions/log_profile.hpp"

#include <fmt/format.h>
#include <tbb/parallel_invoke.h>

#include <cmath>
#include <map>

#include "participant/data/csv/cells.hpp"
#include "participant/data/csv/records.hpp"

namespace hanse::transactions {
namespace {

constexpr double kLeastTimesUsual = 5;
constexpr double kLeastBusyMonth = 20;  // Transactions. Five where one is usual is no event.

/// Interpolated between neighbours, as NumPy does by default. Reorders the values.
double value_at(std::span<double> values, double place) {
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
  std::ranges::nth_element(values, below);
  const double above = below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
  return std::lerp(*below, above, place - std::floor(place));
}

double quantile(std::span<double> values, double share) {
  return value_at(values, share * static_cast<double>(values.size() - 1));
}

// Once the median is in place, each other quartile and its neighbour are within one half.
std::array<double, 3> quartiles_of(std::span<double> values) {
  const double median = quantile(values, 0.5);
  const std::size_t half = (values.size() - 1) / 2;
  const double last = static_cast<double>(values.size() - 1);
  if (half < 4) return {quantile(values, 0.25), median, quantile(values, 0.75)};
  const double upper = value_at(values.subspan(half + 1), 3 * last / 4 - static_cast<double>(half + 1));
  return {value_at(values.first(half + 1), last / 4), median, upper};
}

struct Activity {
  const Account* account = nullptr;
  int busiest_month = 0;
  double busiest = 0;
  double usual_month = 0;
  double largest_amount = 0;
};

/// Tukey's fence for far-out values, on a logarithmic scale since counts and amounts are skewed.
struct Fence {
  double median = 0;
  double limit = HUGE_VAL;

  Fence(std::span<const Activity> accounts, double Activity::* measure) {
    std::vector<double> values;
    for (const Activity& each : accounts) {
      if (each.*measure > 0) values.push_back(each.*measure);
    }
    if (values.empty()) return;
    median = quantile(values, 0.5);
    const double upper = quantile(values, 0.75);
    limit = std::max(upper * std::pow(upper / quantile(values, 0.25), 3), kLeastTimesUsual * median);
  }
};

std::vector<UnusualAccount> unusual_among(std::span<const Activity> accounts) {
  const Fence busy(accounts, &Activity::busiest), large(accounts, &Activity::largest_amount);
  std::vector<UnusualAccount> unusual;
  for (const Activity& each : accounts) {
    const auto add = [&](double value, double usual, const std::string& what, std::string_view against) {
      unusual.push_back(
          {each.account->name, fmt::format("{}, against {:.10g} {}", what, usual, against), value / usual});
    };
    const auto month = [&] {
      return fmt::format("{} transactions in {}", each.busiest, month_text(each.busiest_month));
    };
    if (each.busiest >= std::max(kLeastBusyMonth, busy.limit)) {
      add(each.busiest, busy.median, month(), "in the median account's busiest month");
    } else if (each.busiest >= std::max(kLeastBusyMonth, kLeastTimesUsual * each.usual_month)) {
      add(each.busiest, each.usual_month, month(), "in its own median month");
    }
    if (each.largest_amount >= large.limit) {
      add(each.largest_amount, large.median, fmt::format("an amount of {:.2f}", each.largest_amount),
          "as the median account's largest");
    }
  }
  std::ranges::sort(unusual, std::greater(),
                    [](const UnusualAccount& one) { return std::tie(one.times_usual, one.account); });
  return unusual;
}

/// Adds accounts up, one at a time.
class Profiler {
 public:
  explicit Profiler(const Filter& filter) : result_{filter} {}

  void add(const Account& account, std::span<const Transaction> transactions) {
    Activity activity{&account};
    std::map<int, double> months;
    double* count_in_month = nullptr;
    for (int first = 0, end = 0; const Transaction& transaction : transactions) {
      if (!result_.filter.keeps(transaction)) continue;
      if (transaction.day < first || transaction.day >= end) {  // The month is mostly that of the row before.
        const Date date(transaction.day);
        first = date.day - date.of_month + 1;
        end = date.day + date.to_month_end() + 1;
        count_in_month = &months[date.month];
      }
      ++*count_in_month;
      if (std::isnan(transaction.amount)) continue;
      activity.largest_amount = std::max(activity.largest_amount, amounts_.emplace_back(std::abs(transaction.amount)));
    }
    if (months.empty()) return;
    std::vector<double> counts;
    for (const auto& [month, count] : months) {
      ++active_[month];
      result_.profile.transactions += count;
      result_.profile.monthly_rows.add(static_cast<float>(counts.emplace_back(count)));
      if (count > activity.busiest) std::tie(activity.busiest_month, activity.busiest) = std::pair(month, count);
    }
    activity.usual_month = quantile(counts, 0.5);
    accounts_.push_back(activity);
  }

  LogProfile finish() {
    Profile& profile = result_.profile;
    profile.customers = accounts_.size();
    if (!active_.empty()) profile.first_month = active_.begin()->first;
    for (const auto& [month, count] : active_) {
      profile.active.resize(month - profile.first_month);
      profile.active.push_back(count);
    }
    const std::vector<float> sizes(amounts_.begin(), amounts_.end());
    tbb::parallel_invoke(
        [&] {
          for (const float size : sizes) profile.amounts.add(size);
        },
        [&] {
          if (!amounts_.empty()) profile.quartiles = quartiles_of(amounts_);
        });
    result_.unusual = unusual_among(accounts_);
    return std::move(result_);
  }

 private:
  LogProfile result_;
  std::vector<Activity> accounts_;
  std::vector<double> amounts_;
  std::map<int, double> active_;
};

}  // namespace

bool Filter::keeps(const Transaction& transaction) const {
  const double size = std::abs(transaction.amount);
  return (!least_amount || size >= *least_amount) && (!most_amount || size <= *most_amount) &&
         (years.empty() || std::ranges::count(years, Date(transaction.day).month / 12) > 0);
}

std::string Filter::text() const {
  std::vector<std::string> parts;
  if (!accounts.empty()) parts.push_back(fmt::format("accounts {}", fmt::join(accounts, ", ")));
  if (!years.empty()) parts.push_back(fmt::format("in {}", fmt::join(years, ", ")));
  if (least_amount) parts.push_back(fmt::format("amounts from {}", *least_amount));
  if (most_amount) parts.push_back(fmt::format("amounts up to {}", *most_amount));
  return parts.empty() ? "All transactions" : fmt::format("Only {}", fmt::join(parts, "; "));
}

const Account& find_account(const TransactionLog& log, std::string_view name) {
  const auto account = std::ranges::find(log.accounts, without_zero_fraction(name), &Account::name);
  if (account == log.accounts.end()) fail("the column {} has no account {}", shown(log.columns.account), shown(name));
  return *account;
}

LogProfile profile_of(const TransactionLog& log, const Filter& filter) {
  if (filter.least_amount.value_or(0) < 0 || filter.least_amount.value_or(0) > filter.most_amount.value_or(HUGE_VAL)) {
    fail("--min-amount and --max-amount ignore the sign: give them as zero or more, the smaller as --min-amount");
  }
  std::vector<bool> chosen(log.accounts.size(), filter.accounts.empty());
  for (const std::string& name : filter.accounts) chosen[&find_account(log, name) - log.accounts.data()] = true;
  Profiler profiler(filter);
  for (std::size_t index = 0; index < chosen.size(); ++index) {
    if (chosen[index]) profiler.add(log.accounts[index], log.of(log.accounts[index]));
  }
  return profiler.finish();
}

}  // namespace hanse::transactions
