// A bank's raw log of account, date and amount, in memory.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "participant/data/data_file.hpp"

namespace hanse::transactions {

struct LogColumns {
  std::string account;
  std::string date;
  std::string amount;
  std::string direction;                  // Optional. Rows are kept apart by each of its values, as well as by sign.
  std::vector<std::string> counterparty;  // Together they name it. By default, a column that is plainly named as one.
  std::vector<std::string> keep;          // To be copied to the output.
};

struct Transaction {
  double amount = 0;               // With its sign. NaN where it is missing.
  std::uint64_t counterparty = 0;  // A hash, or zero for none.
  std::uint32_t row = 0;           // In the file, from 0.
  std::int32_t day = 0;            // Since 1970, on the clock as written.
  std::uint32_t account = 0;       // An index into TransactionLog::accounts.
  std::uint32_t direction = 0;     // Likewise into TransactionLog::directions.
};

struct Account {
  std::string name;
  std::size_t first = 0;  // Among the log's transactions.
  std::size_t count = 0;
};

struct TransactionLog {
  LogColumns columns;                     // As they were read.
  std::vector<Transaction> transactions;  // An account's are adjacent.
  std::vector<Account> accounts;          // In the natural order of their names.
  std::vector<std::string> directions;
  std::vector<std::string> kept;  // For each row, its kept cells as CSV, each followed by a comma. Or empty.
  int first_day = INT32_MAX;
  int last_day = INT32_MIN;

  std::span<const Transaction> of(const Account& account) const {
    return std::span(transactions).subspan(account.first, account.count);
  }
};

/// Rows may come in any order.
TransactionLog read_transaction_log(const DataFile& file, LogColumns columns);

}  // namespace hanse::transactions
