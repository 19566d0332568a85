#include "participant/transactions/transaction_log.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstring>
#include <numeric>

#include "common/base/calendar.hpp"
#include "common/base/csv_output.hpp"
#include "participant/data/columns.hpp"
#include "participant/data/survey.hpp"

namespace hanse::transactions {
namespace {

std::vector<std::string> plain_counterparty(const std::vector<std::string>& columns) {
  for (const std::string_view known : {"counterparty", "payee", "beneficiary", "merchant"}) {
    const auto name = std::ranges::find(columns, known, match_key);
    if (name != columns.end()) return {*name};
  }
  return {};
}

class LogReader {
 public:
  LogReader(RowSource& source, LogColumns columns) : source_(source) {
    if (columns.counterparty.empty()) columns.counterparty = plain_counterparty(source.outline().columns);
    account_ = source.field(columns.account);
    date_ = source.field(columns.date);
    amount_ = source.field(columns.amount);
    if (!columns.direction.empty()) direction_ = source.field(columns.direction);
    for (const std::string& name : columns.counterparty) counterparty_.push_back(source.field(name));
    for (const std::string& name : columns.keep) keep_.push_back(source.field(name));
    format_ = settle_format(source, std::array{date_, amount_});
    log_.columns = std::move(columns);
  }

  TransactionLog read() {
    if (!direction_) log_.directions = {""};
    source_.scan([&](const RowStretch& stretch) {
      return [&, stretch, batch = decode(stretch)]() mutable { add(batch, stretch); };
    });
    gather_by_account();
    check_year_first(source_, date_, rows_, [&](std::size_t row) { return log_.transactions[row].day; });
    return std::move(log_);
  }

 private:
  struct Batch {
    std::vector<Transaction> transactions;
    std::vector<std::uint64_t> accounts;
    TextColumn directions;
    std::vector<std::string> kept;
  };

  Batch decode(const RowStretch& stretch) const {
    const auto at = [&](std::size_t field) { return Field{stretch, field, format_}; };
    Batch batch{.transactions = std::vector<Transaction>(stretch.size()), .accounts = decode_identifiers(at(account_))};
    const std::vector<DateTime> dates = decode_dates(at(date_));
    const std::vector<double> amounts = decode_numbers<double>(at(amount_));
    if (direction_) batch.directions = decode_texts(at(*direction_));
    if (!keep_.empty()) batch.kept.resize(stretch.size());
    for (std::size_t row = 0; row < stretch.size(); ++row) {
      batch.transactions[row] = {.amount = amounts[row], .day = day_of(dates[row].local)};
    }
    for (const std::size_t index : counterparty_) {
      const Field field = at(index);
      for (std::size_t row = 0; row < field.size(); ++row) {
        auto& hash = batch.transactions[row].counterparty;
        if (!is_missing(field[row], format_)) hash = 31 * hash + hash_cell(level_key(field[row]));
      }
    }
    for (const std::size_t index : keep_) {
      const Field field = at(index);
      for (std::size_t row = 0; row < field.size(); ++row) batch.kept[row] += csv_cell(field[row]) + ",";
    }
    return batch;
  }

  std::uint32_t direction_code(const std::string& spelling) {
    const auto [entry, added] = direction_codes_.try_emplace(level_key(spelling), log_.directions.size());
    if (added) log_.directions.push_back(spelling);
    return entry->second;
  }

  void add(Batch& batch, const RowStretch& stretch) {
    if (rows_ + stretch.size() > kMaxRows) fail("{} has more than the limit of {} rows", source_.name(), kMaxRows);
    const Field accounts(stretch, account_, format_);
    std::vector<std::uint32_t> directions;
    directions.reserve(batch.directions.levels.size());
    for (const std::string& spelling : batch.directions.levels) directions.push_back(direction_code(spelling));
    for (std::size_t row = 0; row < stretch.size(); ++row) {
      const auto [entry, added] = account_codes_.try_emplace(batch.accounts[row], log_.accounts.size());
      if (added) log_.accounts.push_back({std::string(without_zero_fraction(accounts.text(row)))});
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

  RowSource& source_;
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

TransactionLog read_transaction_log(const DataFile& file, LogColumns columns) try {
  RowSource source(file, std::array{columns.account, columns.date, columns.amount}, Passes::several);
  return LogReader(source, std::move(columns)).read();
} catch (const std::bad_alloc&) {
  fail_out_of_memory(file);
}

}  // namespace hanse::transactions
