#include "participant/data/part.hpp"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include "common/base/stop.hpp"
#include "common/model/schema.hpp"

namespace hanse {

void TablePart::name_columns(std::vector<std::string> columns) {
  outline_.columns = std::move(columns);
  for (const std::string& column : outline_.columns) fields_.emplace(match_key(column), fields_.size());
}

std::size_t TablePart::count(std::string_view column) const { return fields_.count(match_key(column)); }

std::size_t TablePart::field(std::string_view column) const {
  if (count(column) == 1) return fields_.find(match_key(column))->second;
  if (count(column) > 1) fail("{} has more than one column named {}: rename one", outline_.name, shown(column));
  constexpr std::size_t kListed = 40;
  std::string listed;
  for (std::size_t field = 0; field < std::min(fields_.size(), kListed); ++field) {
    listed += (field > 0 ? ", " : "") + shown(outline_.columns[field]);
  }
  if (fields_.size() > kListed) listed += " and more";
  fail("{} has no column {}. {}", outline_.name, shown(column), explain_columns(listed));
}

void TablePart::report(const BadRow& fault, std::string_view place) const {
  fail("{}, {}{}: {}", outline_.name, place, fault.field ? ", column " + shown(outline_.columns[*fault.field]) : "",
       fault.what());
}

std::size_t TablePart::slots() { return 2 * tbb::this_task_arena::max_concurrency(); }

void TablePart::run(const Steps& steps) {
  // Stretches finish in order, so the oldest slot is free whenever a new stretch starts.
  const std::size_t ring = slots();
  std::size_t started = 0;
  const auto read = [&](tbb::flow_control& control) {
    const std::size_t slot = started++ % ring;
    if (!steps.read(slot)) control.stop();
    return slot;
  };
  const auto process = [&](std::size_t slot) {
    stop_if_asked();
    steps.process(slot);
    return slot;
  };
  using tbb::filter_mode;
  tbb::parallel_pipeline(ring, tbb::make_filter<void, std::size_t>(filter_mode::serial_in_order, read) &
                                   tbb::make_filter<std::size_t, std::size_t>(filter_mode::parallel, process) &
                                   tbb::make_filter<std::size_t, void>(filter_mode::serial_in_order, steps.finish));
}

}  // namespace hanse
