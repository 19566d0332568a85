// The sections of the report, and the table cells that they share.
#pragma once

#include "common/page/chart.hpp"
#include "coordinator/report/trade_off.hpp"

namespace hanse::report {

Html accuracy_section(const std::vector<TradeOff>& trade_offs);
Html curves_section(const TradeOff& trade_off);
/// The best method's effects, with each other's to unfold.
Html effects_section(const std::vector<TradeOff>& trade_offs, const TradeOff& best);
Html metrics_section(const TradeOff& trade_off);
Html banks_section(const Results& results, const TradeOff& trade_off);
Html spending_section(const Results& results, const TradeOff& trade_off);
Html guarantee_section(const Results& results, const TradeOff& trade_off);

/// A figure, with its range under it where it has one.
Html cell(const Measurement& estimate, Metric metric);
/// Such as "ε = 0.5".
std::string label(const Budget& budget);
/// A logarithmic axis with a tick at each ε.
ChartAxis epsilon_axis(const TradeOff& trade_off);

}  // namespace hanse::report
