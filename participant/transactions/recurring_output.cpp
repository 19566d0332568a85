#include <fmt/compile.h>

#include "common/base/csv_output.hpp"
#include "common/model/schema.hpp"
#include "participant/transactions/recurring.hpp"

namespace hanse::transactions {

std::string_view period_text(const Series& series) { return series.period ? name_of(*series.period) : "irregular"; }

std::vector<std::uint32_t> series_numbers(const TransactionLog& log, std::span<const Series> series) {
  std::vector<std::uint32_t> numbers(log.transactions.size());
  for (std::uint32_t index = 0; index < series.size(); ++index) {
    for (const Transaction& payment : series[index].payments) numbers[payment.row] = index + 1;
  }
  return numbers;
}

// The row's number is there so that a row outside any series is not an empty line, which most readers skip.
void write_series_column(const TransactionLog& log, std::span<const Series> series, std::ostream& out) {
  constexpr std::size_t kBytesAtOnce = 1 << 16;
  const std::vector<std::uint32_t> numbers = series_numbers(log, series);
  fmt::memory_buffer text;
  const auto write = [&] {
    if (!out.write(text.data(), static_cast<std::streamsize>(text.size())).flush())
      fail("cannot write the series: is the disk full?");
    text.clear();
  };
  for (const std::string& name : log.columns.keep) {
    if (match_key(name) == "row" || match_key(name) == "series")
      fail("cannot keep the column '{}', since a new column has that name", name);
    text.append(csv_cell(name) + ",");
  }
  text.append(std::string_view("row,series\n"));
  for (std::uint32_t row = 0; row < numbers.size(); ++row) {
    if (!log.kept.empty()) text.append(log.kept[row]);
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{},"), row + 1);
    if (numbers[row] > 0) fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), numbers[row]);
    text.push_back('\n');
    if (text.size() > kBytesAtOnce) write();
  }
  write();
}

std::string series_table(const TransactionLog& log, std::span<const Series> series) {
  std::string text = "series,account,direction,period,payments,usual_amount,first_date,last_date,next_date,stopped\n";
  for (std::size_t index = 0; index < series.size(); ++index) {
    const Series& one = series[index];
    const Transaction& first = one.payments.front();
    text += fmt::format("{},{},{},{},{},{},{},{},{},{}\n", index + 1, csv_cell(log.accounts[first.account].name),
                        csv_cell(log.directions[first.direction]), period_text(one), one.payments.size(),
                        one.usual_amount, day_text(first.day), day_text(one.payments.back().day),
                        one.next_day ? day_text(*one.next_day) : "", one.stopped);
  }
  return text;
}

}  // namespace hanse::transactions
