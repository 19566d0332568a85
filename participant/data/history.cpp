#include "participant/data/history.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <limits>

#include "participant/transactions/rhythm.hpp"

namespace hanse {
namespace {

struct Event {
  std::uint64_t owner;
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

  Total total() const { return older_.empty() ? newer_total_ : older_.back() + newer_total_; }

 private:
  std::vector<Total> newer_;
  std::vector<Total> older_;  // Each with all that came after it here.
  Total newer_total_;
};

void fill_windows(const Behaviour& feature, std::uint64_t length, History history, std::span<float> values) {
  Window window;
  const Event* oldest = history.data();
  for (const Event& event : history) {
    for (; between(*oldest, event) >= length; ++oldest) window.pop();
    float& value = values[event.row];
    if (feature.kind == BehaviourKind::against_usual) {
      const double usual = window.total().mean();
      window.push(std::abs(value));
      value = finite_or_missing(value / usual);
    } else {
      window.push(value);
      value = finite_or_missing(feature.kind == BehaviourKind::count ? window.total().count : window.total().mean());
    }
  }
}

void fill_since_last(History history, std::span<float> values) {
  for (std::size_t i = 0; i < history.size(); ++i) {
    values[history[i].row] = i == 0 ? NAN : static_cast<float>(between(history[i - 1], history[i]));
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
    const double amount = std::exchange(values[event.row], 0);
    if (!(std::abs(amount) > 0)) continue;
    const Date date(day_of(event.time));
    const int observed = date.day - day_of(history.front().time) + 1;
    // Whole numbers are the bands of positive amounts, and halves those of negative ones.
    const double band = std::floor(std::log(std::abs(amount)) / std::log(1 + kSameAmount)) + (amount < 0 ? 0.5 : 0);
    for (const double beside : {band - 1, band + 1}) note(by_band[beside], date);
    const auto& equal = note(by_amount[amount], date);
    const auto& alike = note(by_band[band], date);
    values[event.row] =
        transactions::ends_a_chain(equal, observed) || transactions::ends_a_chain(alike, observed) ? 1 : 0;
  }
}

/// Every row by owner and time, and where each owner's rows start.
struct Histories {
  std::vector<Event> events;
  std::vector<std::size_t> starts;

  Histories(std::span<const std::uint64_t> owners, std::span<const std::int64_t> times) : events(owners.size()) {
    for (std::uint32_t row = 0; row < events.size(); ++row) events[row] = {owners[row], times[row], row};
    tbb::parallel_sort(events.begin(), events.end());
    for (std::size_t i = 0; i <= events.size(); ++i) {
      if (i == 0 || i == events.size() || events[i].owner != events[i - 1].owner) starts.push_back(i);
    }
  }
};

void fill(const Behaviour& feature, const Histories& histories, std::span<float> values) {
  const std::int64_t length = feature.window_length();
  tbb::parallel_for(std::size_t{1}, histories.starts.size(), [&](std::size_t next) {
    const History history(&histories.events[histories.starts[next - 1]],
                          histories.starts[next] - histories.starts[next - 1]);
    if (feature.kind == BehaviourKind::since_last) return fill_since_last(history, values);
    if (feature.kind == BehaviourKind::recurring) return fill_recurring(history, values);
    fill_windows(feature, length, history, values);
  });
}

}  // namespace

bool has_history(const Schema& schema) { return std::ranges::any_of(schema.features, &Behaviour::reads_other_rows); }

float finite_or_missing(double value) {
  return std::abs(value) <= std::numeric_limits<float>::max() ? static_cast<float>(value) : NAN;
}

void look_back(const Schema& schema, Dataset& dataset) {
  Table& table = dataset.table;
  std::map<std::string, Histories> sorted;  // By the column that owns the rows.
  auto input = table.inputs.end() - std::ssize(schema.features);
  auto owners = dataset.owners.begin();
  for (const Behaviour& feature : schema.features) {
    std::vector<float>& values = *input++;
    if (!feature.reads_other_rows()) continue;
    const auto& owner_of = feature.by.empty() ? table.customers : *owners++;
    fill(feature, sorted.try_emplace(feature.by, owner_of, table.times).first->second, values);
  }
  dataset.owners.clear();
}

}  // namespace hanse
