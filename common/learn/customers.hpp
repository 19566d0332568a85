// Lets a learner count rows where the privacy unit is a customer with many of them.
#pragma once

#include "common/learn/scaling.hpp"

namespace hanse {

/// Under a row's clip each customer weighs as one row, and the few frauds among a customer's payments almost nothing.
/// This measures how many rows of each class customers have, widens the inquiry's clips to fit a customer's frauds,
/// and turns `counts` of customers into counts of rows.
Counts weigh_customers(Inquiry& inquiry, const Counts& counts);

}  // namespace hanse
