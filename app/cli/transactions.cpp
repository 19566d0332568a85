#include <fmt/format.h>

#include <iostream>

#include "app/cli/commands.hpp"
#include "app/cli/data_flags.hpp"
#include "common/base/files.hpp"
#include "participant/transactions/recurring.hpp"

namespace hanse::cli {
namespace {

using namespace transactions;

struct LogFlags {
  DataFile data;
  LogColumns columns;
  Method method = Method::automatic;
};

CLI::Option* add_list(CLI::App& command, const char* flag, std::vector<std::string>& values, const char* help) {
  return command.add_option(flag, values, help)->delimiter(',')->allow_extra_args(false)->type_name("A,B");
}

void add_log_flags(CLI::App& command, LogFlags& flags) {
  const auto add = [&](const char* flag, std::string& value, const char* help) {
    return command.add_option(flag, value, help)->type_name("COL")->group("Columns");
  };
  command.add_option("data", flags.data.path, "CSV file, plain or gzip; - for standard input")->required();
  add("--account", flags.columns.account, "Whose transaction a row is")->required();
  add("--date", flags.columns.date, "Such as 2024-01-31, 31.01.2024 or 240131")->required();
  add("--amount", flags.columns.amount, "Amounts with different signs are kept apart")->required();
  add("--direction", flags.columns.direction, "Tells credits from debits, where the sign does not");
  add_list(command, "--counterparty", flags.columns.counterparty, "The other side; by default a column named like it")
      ->group("Columns");
  const auto set_method = [&flags](const std::string& word) { flags.method = parse_name<Method>(word, "--method"); };
  command.add_option_function<std::string>("--method", set_method, "How series are found")
      ->type_name(choices_of<Method>())
      ->default_str(std::string(name_of(flags.method)));
  add_format_flags(command, flags.data.format);
}

std::string summary_of(const TransactionLog& log, std::span<const Series> series, Method method) {
  std::size_t payments = 0;
  for (const Series& one : series) payments += one.payments.size();
  std::string text = fmt::format("{} transactions of {} accounts", log.transactions.size(), log.accounts.size());
  if (!log.transactions.empty()) text += fmt::format(", {} to {}", day_text(log.first_day), day_text(log.last_day));
  text += fmt::format(": {} are in {} series", payments, series.size());
  if (method == Method::automatic && !log.columns.counterparty.empty()) {
    text += fmt::format(", with the counterparty from {}", fmt::join(log.columns.counterparty, " and "));
  }
  return text;
}

void add_recurring(CLI::App& app) {
  struct Flags : LogFlags {
    std::string table;
  };
  const auto flags = std::make_shared<Flags>();
  CLI::App& command = *app.add_subcommand("recurring", "Find the recurring payments in a transaction log");
  add_log_flags(command, *flags);
  add_list(command, "--keep", flags->columns.keep, "Columns to copy to the output");
  command.add_option("--series", flags->table, "Also write the table of series to this new CSV file")
      ->type_name("FILE");
  command.callback([flags] {
    const TransactionLog log = read_transaction_log(flags->data, flags->columns);
    const std::vector<Series> series = find_series(log, flags->method);
    if (!flags->table.empty()) write_file(flags->table, series_table(log, series), {.owner_only = true});
    write_series_column(log, series, std::cout);
    fmt::print(stderr, "{}\n", summary_of(log, series, flags->method));
  });
}

}  // namespace

void add_transaction_commands(CLI::App& app) { add_recurring(app); }

}  // namespace hanse::cli
