// Lets a learner count rows where the privacy unit is a customer with many of them.
#pragma once

#include "common/learn/scaling.hpp"

namespace hanse {

/// Under a row's clip each customer weighs as one row, and the few frauds among a customer's payments almost nothing.
/// This measures how many rows of each class customers have, sets the units to fit a customer's frauds, and
/// turns the counts of customers into counts of rows. It spends the whole training budget.
void weigh_customers(Inquiry& inquiry, Scaling& scaling);

/// The answer that a histogram of scores would have if each row were a unit, as nearly as customers' clips allow.
Estimate count_customers_rows(Inquiry& inquiry, const Query& scores, double share);

}  // namespace hanse
