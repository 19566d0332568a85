// A histogram's axes that measure the log itself. Each looks at one unit's rows alone.
#include <algorithm>
#include <cmath>

#include "common/base/calendar.hpp"
#include "participant/queries/tally.hpp"

namespace hanse {
namespace {

/// What one unit's rows add to an axis, each with a weight of one.
void measure(LogMeasure which, const Table& table, std::size_t first, std::size_t end, std::vector<float>& values) {
  values.clear();
  if (which == LogMeasure::rows) return values.push_back(static_cast<float>(end - first));
  for (std::size_t row = first; row < end; ++row) {
    values.push_back(which == LogMeasure::amount ? std::abs(table.amounts[row])
                                                 : static_cast<float>(Date(day_of(table.times[row])).month));
  }
  if (which == LogMeasure::amount) return;
  std::ranges::sort(values);
  std::size_t months = 0;
  for (auto month = values.begin(); month != values.end();) {
    const auto next = std::upper_bound(month, values.end(), *month);
    values[months++] = which == LogMeasure::rows_in_month ? static_cast<float>(next - month) : *month;
    month = next;
  }
  values.resize(months);
  if (which == LogMeasure::months) values = {static_cast<float>(months)};
}

/// Scales the unit to at most the clip. Truncating each cell keeps the sum of its steps within the clip's.
void add_unit(std::vector<float>& values, const Axis& axis, const std::optional<Bound>& bound, double* sums) {
  std::ranges::sort(values);
  const double weight = bound ? bound->steps_per_weight(static_cast<double>(values.size())) : 1;
  for (auto value = values.begin(); value != values.end();) {
    const auto edge = std::ranges::upper_bound(axis.edges, *value);
    const auto next = edge == axis.edges.end() ? values.end() : std::lower_bound(value, values.end(), *edge);
    sums[edge - axis.edges.begin()] += std::trunc(weight * static_cast<double>(next - value));
    value = next;
  }
}

}  // namespace

void tally_log(const Histogram& histogram, const Stretch& stretch, const Tally& tally) {
  const Table& table = stretch.fold->table;
  std::vector<float> values;
  for (std::size_t first = stretch.first, end = 0; first < stretch.first + stretch.count; first = end) {
    end = unit_boundary(table, first + 1);
    double* sums = tally.sums.data();
    for (const Axis& axis : histogram.axes) {
      measure(*axis.measure, table, first, end, values);
      add_unit(values, axis, tally.bound, sums);
      sums += 2 * axis.cells();
    }
  }
}

}  // namespace hanse
