#include "participant/transactions/transaction_log.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstring>
#include <numeric>

#include "common/base/calendar.hpp"
#include "common/base/csv_output.hpp"
#include "participant/data/csv/columns.hpp"
#include "participant/data/csv/survey.hpp"

namespace hanse::transactions {
namespace {

std::vector<std::string> plain_counterparty(const CsvHeader& header) {
  for (const std::string_view known : {"counterparty", "payee", "beneficiary", "merchant"}) {
    const auto name = std::ranges::find(header.names, known, match_key);
    if (name != header.names.end()) return {*name};
  }
  return {};
}

class LogReader {
 public:
  LogReader(CsvFile& csv, LogColumns columns) : csv_(csv) {
    if (columns.counterparty.empty()) columns.counterparty = plain_counterparty(csv.header());
    account_ = csv.field(columns.account);
    date_ = csv.field(columns.date);
    amount_ = csv.field(columns.amount);
    if (!columns.direction.empty()) direction_ = csv.field(columns.direction);
    for (const std::string& name : columns.counterparty) counterparty_.push_back(csv.field(name));
    for (const std::string& name : columns.keep) keep_.push_back(csv.field(name));
    format_ = settle_format(csv, std::array{date_, amount_});
    log_.columns = std::move(columns);
  }

  TransactionLog read() {
    if (!direction_) log_.directions = {""};
    csv_.scan([&](const Records& records) { return [&, batch = decode(records)]() mutable { add(batch, records); }; });
    gather_by_account();
    check_year_first(csv_, date_, rows_, [&](std::size_t row) { return log_.transactions[row].day; });
    return std::move(log_);
  }

 private:
  struct Batch {
    std::vector<Transaction> transactions;
    std::vector<std::uint64_t> accounts;
    TextColumn directions;
    std::vector<std::string> kept;
  };

  Batch decode(const Records& records) const {
    const auto at = [&](std::size_t field) { return CsvField{records, field, format_}; };
    Batch batch{.transactions = std::vector<Transaction>(records.size()), .accounts = decode_identifiers(at(account_))};
    const std::vector<Moment> dates = decode_dates(at(date_));
    const std::vector<double> amounts = decode_numbers<double>(at(amount_));
    if (direction_) batch.directions = decode_texts(at(*direction_));
    if (!keep_.empty()) batch.kept.resize(records.size());
    for (std::size_t row = 0; row < records.size(); ++row) {
      Transaction& transaction = batch.transactions[row] = {.amount = amounts[row], .day = day_of(dates[row].local)};
      for (const std::size_t field : counterparty_) {
        const std::string_view cell = records.cell(row, field);
        if (!is_missing(cell, format_))
          transaction.counterparty = 31 * transaction.counterparty + hash_cell(level_key(cell));
      }
      for (const std::size_t field : keep_) batch.kept[row] += csv_cell(records.cell(row, field)) + ",";
    }
    return batch;
  }

  std::uint32_t direction_code(const std::string& spelling) {
    const auto [entry, added] = direction_codes_.try_emplace(level_key(spelling), log_.directions.size());
    if (added) log_.directions.push_back(spelling);
    return entry->second;
  }

  void add(Batch& batch, const Records& records) {
    if (rows_ + records.size() > kMaxRows) fail("{} has more than the limit of {} rows", csv_.name(), kMaxRows);
    std::vector<std::uint32_t> directions;
    directions.reserve(batch.directions.levels.size());
    for (const std::string& spelling : batch.directions.levels) directions.push_back(direction_code(spelling));
    for (std::size_t row = 0; row < records.size(); ++row) {
      const auto [entry, added] = account_codes_.try_emplace(batch.accounts[row], log_.accounts.size());
      if (added) log_.accounts.push_back({std::string(without_zero_fraction(records.cell(row, account_)))});
      ++log_.accounts[entry->second].count;
      Transaction& transaction = batch.transactions[row];
      transaction.row = rows_++;
      transaction.account = entry->second;
      if (direction_) transaction.direction = directions[batch.directions.codes[row]];
      log_.first_day = std::min(log_.first_day, transaction.day);
      log_.last_day = std::max(log_.last_day, transaction.day);
    }
    std::ranges::move(batch.kept, std::back_inserter(log_.kept));
    batches_.push_back(std::move(batch.transactions));
  }

  void gather_by_account() {
    std::vector<Account> met = std::move(log_.accounts);
    std::vector<std::uint32_t> order(met.size()), places(met.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](auto a, auto b) { return strverscmp(met[a].name.c_str(), met[b].name.c_str()) < 0; });
    log_.accounts.clear();
    std::size_t first = 0;
    for (const std::uint32_t code : order) {
      places[code] = log_.accounts.size();
      log_.accounts.push_back({std::move(met[code].name), first, met[code].count});
      met[code].first = std::exchange(first, first + met[code].count);
    }
    log_.transactions.resize(rows_);
    for (auto& batch : batches_) {
      for (Transaction transaction : std::exchange(batch, {})) {
        const std::size_t place = met[transaction.account].first++;
        transaction.account = places[transaction.account];
        log_.transactions[place] = transaction;
      }
    }
  }

  CsvFile& csv_;
  CsvFormat format_;
  std::size_t account_ = 0, date_ = 0, amount_ = 0;
  std::optional<std::size_t> direction_;
  std::vector<std::size_t> counterparty_, keep_;

  TransactionLog log_;
  std::vector<std::vector<Transaction>> batches_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> account_codes_;
  std::map<std::string, std::uint32_t> direction_codes_;
  std::uint32_t rows_ = 0;
};

}  // namespace

TransactionLog read_transaction_log(const DataFile& file, LogColumns columns) {
  CsvFile csv(file, std::array{columns.account, columns.date, columns.amount}, Passes::several);
  return LogReader(csv, std::move(columns)).read();
}

}  // namespace hanse::transactions
