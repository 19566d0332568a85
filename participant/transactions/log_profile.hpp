// The exact profile of one bank's log, for its own staff. It names accounts, so it never leaves the bank.
#pragma once

#include "common/metrics/profile.hpp"
#include "participant/transactions/recurring.hpp"

namespace hanse::transactions {

/// An empty list or limit lets everything through.
struct Filter {
  std::vector<std::string> accounts;
  std::vector<int> years;
  std::optional<double> least_amount;  // Both are included, and ignore the sign.
  std::optional<double> most_amount;

  bool keeps(const Transaction& transaction) const;
  std::string text() const;
};

struct UnusualAccount {
  std::string account;
  std::string reason;
  double times_usual = 0;
};

struct LogProfile {
  Filter filter;
  Profile profile;
  std::vector<UnusualAccount> unusual;  // The most unusual first.
};

/// Fails where there is none.
const Account& find_account(const TransactionLog& log, std::string_view name);

LogProfile profile_of(const TransactionLog& log, const Filter& filter);

std::string to_text(const LogProfile& profile);
std::string to_json_text(const LogProfile& profile);
/// With the series of each of the `shown` accounts, which are found in all of its transactions.
std::string to_page(const LogProfile& profile, const TransactionLog& log, std::span<const std::string> shown,
                    Method method);

}  // namespace hanse::transactions
