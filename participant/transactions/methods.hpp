// The three ways to find series among one account's payments in one direction.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "participant/transactions/rhythm.hpp"

namespace hanse::transactions {

struct Payment {
  double amount = 0;  // Above zero.
  Date date;
};

/// In order of amount, and then of date.
using Payments = std::span<const Payment>;

struct Found {
  std::vector<std::uint32_t> members;  // Places among the payments, in any order.
  std::optional<Period> period;        // Where the method knows it.
};

/// Yousfi (2020), chapter 4.
std::vector<Found> find_by_rules(Payments payments);

/// Yousfi (2020), chapter 5.
std::vector<Found> find_by_dbscan(Payments payments);

struct Context {
  int days_observed = 1;          // From the account's first transaction to its last.
  bool one_counterparty = false;  // The amounts of a series are then free to vary.
};

std::vector<Found> find_by_rhythm(Payments payments, const Context& context);

}  // namespace hanse::transactions
