// The recurring payments in a log: which rows form a series, and what each series will do next.
#pragma once

#include <optional>
#include <ostream>

#include "participant/transactions/rhythm.hpp"
#include "participant/transactions/transaction_log.hpp"

namespace hanse::transactions {

enum class Method : std::uint8_t { automatic, rules, dbscan };

struct Series {
  std::vector<Transaction> payments;  // In order of date.
  std::optional<Period> period;       // None where the thesis's methods found payments without one.
  double usual_amount = 0;            // The median of the last three, so that it follows a price change.
  std::optional<int> next_day;        // None without a period, or once it has stopped.
  bool stopped = false;               // As of the log's last day.
};

/// In order of their first payments.
std::vector<Series> find_series(const TransactionLog& log, const Account& account, Method method);
/// Account by account. Outputs number the series from 1 in this order.
std::vector<Series> find_series(const TransactionLog& log, Method method);

std::string_view period_text(const Series& series);

/// For each of the log's rows, the number of its series, or zero.
std::vector<std::uint32_t> series_numbers(const TransactionLog& log, std::span<const Series> series);
/// CSV with a row for each of the log's: its kept columns, its number and its series.
void write_series_column(const TransactionLog& log, std::span<const Series> series, std::ostream& out);
/// CSV with a row for each series.
std::string series_table(const TransactionLog& log, std::span<const Series> series);

}  // namespace hanse::transactions

template <>
inline constexpr auto hanse::kNames<hanse::transactions::Method> = std::array{"auto", "rules", "dbscan"};
