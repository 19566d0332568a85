#include "participant/data/history.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <limits>
#include <numeric>

#include "participant/transactions/rhythm.hpp"

namespace hanse {
namespace {

struct Event {
  std::int64_t time;
  std::uint32_t row;
  auto operator<=>(const Event&) const = default;
};

/// One customer's rows in order of time.
using History = std::span<const Event>;

std::uint64_t between(const Event& earlier, const Event& later) {
  return static_cast<std::uint64_t>(later.time) - static_cast<std::uint64_t>(earlier.time);
}

struct Total {
  double sum = 0;
  double count = 0;

  Total operator+(const Total& other) const { return {sum + other.sum, count + other.count}; }
  double mean() const { return sum / count; }
};

/// The total of a trailing window, from two stacks. Nothing is subtracted, so a huge value leaves no rounding error
/// behind it and a window's total depends on its own rows alone.
class Window {
 public:
  void push(double value) {
    newer_.push_back(std::isnan(value) ? Total{} : Total{value, 1});
    newer_total_ = newer_total_ + newer_.back();
  }

  void pop() {
    if (older_.empty()) {
      for (Total running; !newer_.empty(); newer_.pop_back()) older_.push_back(running = running + newer_.back());
      newer_total_ = {};
    }
    older_.pop_back();
  }

  void clear() {
    newer_.clear();
    older_.clear();
    newer_total_ = {};
  }

  Total total() const { return older_.empty() ? newer_total_ : older_.back() + newer_total_; }

 private:
  std::vector<Total> newer_;
  std::vector<Total> older_;  // Each with all that came after it here.
  Total newer_total_;
};

// Each of these replaces the values of a history's rows, which are in its order.

void fill_counts(std::uint64_t length, History history, std::span<float> values) {
  thread_local std::vector<std::uint32_t> before;  // How many earlier rows have a value.
  before.assign(1, 0);
  for (std::size_t i = 0, oldest = 0; i < history.size(); ++i) {
    while (between(history[oldest], history[i]) >= length) ++oldest;
    before.push_back(before.back() + (std::isnan(values[i]) ? 0 : 1));
    values[i] = static_cast<float>(before.back() - before[oldest]);
  }
}

void fill_means(const Behaviour& feature, std::uint64_t length, History history, std::span<float> values) {
  thread_local Window window;
  window.clear();
  for (std::size_t i = 0, oldest = 0; i < history.size(); ++i) {
    for (; between(history[oldest], history[i]) >= length; ++oldest) window.pop();
    float& value = values[i];
    if (feature.kind == BehaviourKind::against_usual) {
      const double usual = window.total().mean();
      window.push(std::abs(value));
      value = finite_or_missing(value / usual);
    } else {
      window.push(value);
      value = finite_or_missing(window.total().mean());
    }
  }
}

void fill_since_last(History history, std::span<float> values) {
  for (std::size_t i = 0; i < history.size(); ++i) {
    values[i] = i == 0 ? NAN : static_cast<float>(between(history[i - 1], history[i]));
  }
}

void fill_recurring(History history, std::span<float> values) {
  using transactions::kSameAmount;
  boost::unordered_flat_map<double, std::vector<Date>> by_amount, by_band;
  const auto note = [](std::vector<Date>& dates, const Date& date) -> const std::vector<Date>& {
    if (dates.empty() || dates.back().day != date.day) dates.push_back(date);
    return dates;
  };
  for (const Event& event : history) {
    float& value = values[&event - history.data()];
    const double amount = std::exchange(value, 0);
    if (!(std::abs(amount) > 0)) continue;
    const Date date(day_of(event.time));
    const int observed = date.day - day_of(history.front().time) + 1;
    // Whole numbers are the bands of positive amounts, and halves those of negative ones.
    const double band = std::floor(std::log(std::abs(amount)) / std::log(1 + kSameAmount)) + (amount < 0 ? 0.5 : 0);
    for (const double beside : {band - 1, band + 1}) note(by_band[beside], date);
    const auto& equal = note(by_amount[amount], date);
    const auto& alike = note(by_band[band], date);
    value = transactions::ends_a_chain(equal, observed) || transactions::ends_a_chain(alike, observed) ? 1 : 0;
  }
}

/// Every row by owner and time, and where each owner's rows start.
struct Histories {
  std::vector<Event> events;
  std::vector<std::size_t> starts{0};

  Histories(std::span<const std::uint64_t> owners, std::span<const std::int64_t> times) : events(owners.size()) {
    boost::unordered_flat_map<std::uint64_t, std::uint32_t> numbers;
    std::vector<std::uint32_t> number_of(owners.size());
    for (std::size_t row = 0; row < owners.size(); ++row) {
      const auto [entry, added] = numbers.try_emplace(owners[row], numbers.size());
      if (added) starts.push_back(0);
      ++starts[(number_of[row] = entry->second) + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<std::size_t> next = starts;
    for (std::uint32_t row = 0; row < events.size(); ++row) events[next[number_of[row]]++] = {times[row], row};
  }
};

using Filled = std::pair<const Behaviour*, std::span<float>>;

// An owner's rows lie far apart, so each feature is worked out on a copy of its values that stays in the cache.
void fill(std::span<const Filled> features, std::span<Event> history) {
  if (!std::ranges::is_sorted(history)) std::ranges::sort(history);  // A log is mostly in order already.
  std::vector<float> own(history.size());
  for (const auto& [feature, values] : features) {
    std::ranges::transform(history, own.begin(), [&](const Event& event) { return values[event.row]; });
    switch (feature->kind) {
      case BehaviourKind::since_last:
        fill_since_last(history, own);
        break;
      case BehaviourKind::recurring:
        fill_recurring(history, own);
        break;
      case BehaviourKind::count:
        fill_counts(feature->window_length(), history, own);
        break;
      default:
        fill_means(*feature, feature->window_length(), history, own);
    }
    for (std::size_t i = 0; i < own.size(); ++i) values[history[i].row] = own[i];
  }
}

}  // namespace

bool has_history(const Schema& schema) { return std::ranges::any_of(schema.features, &Behaviour::reads_other_rows); }

float finite_or_missing(double value) {
  return std::abs(value) <= std::numeric_limits<float>::max() ? static_cast<float>(value) : NAN;
}

void look_back(const Schema& schema, Dataset& dataset) {
  Table& table = dataset.table;
  std::map<std::string, std::pair<std::span<const std::uint64_t>, std::vector<Filled>>> by_owning_column;
  auto input = table.inputs.end() - std::ssize(schema.features);
  auto next_owners = dataset.owners.begin();
  for (const Behaviour& feature : schema.features) {
    std::vector<float>& values = *input++;
    if (!feature.reads_other_rows()) continue;
    auto& [owners, features] = by_owning_column[feature.by];
    owners = feature.by.empty() ? table.customers : *next_owners++;
    features.emplace_back(&feature, values);
  }
  for (const auto& [column, work] : by_owning_column) {
    Histories all(work.first, table.times);
    tbb::parallel_for(std::size_t{1}, all.starts.size(), [&](std::size_t next) {
      fill(work.second, {all.events.data() + all.starts[next - 1], all.events.data() + all.starts[next]});
    });
  }
  dataset.owners.clear();
}

}  // namespace hanse
