#include <fmt/format.h>

#include <iostream>

#include "app/cli/commands.hpp"
#include "app/cli/data_flags.hpp"
#include "app/log_jobs.hpp"
#include "common/base/files.hpp"
#include "common/model/schema_file.hpp"
#include "participant/score_file.hpp"

namespace hanse::cli {
namespace {

using namespace transactions;

constexpr const char* kKeepHelp = "Columns to copy to the output";

void add_log_flags(CLI::App& command, LogJob& flags) {
  const auto add = [&](const char* flag, std::string& value, const char* help) {
    return command.add_option(flag, value, help)->type_name("COL")->group("Columns");
  };
  command.add_option("data", flags.data.path, kDataHelp)->required();
  add("--account", flags.columns.account, "Whose transaction a row is")->required();
  add("--date", flags.columns.date, "Such as 2024-01-31, 31.01.2024 or 240131")->required();
  add("--amount", flags.columns.amount, "Amounts with different signs are kept apart")->required();
  add("--direction", flags.columns.direction, "Tells credits from debits, where the sign does not");
  add_list(command, "--counterparty", flags.columns.counterparty, "The other side; by default a column named like it")
      ->group("Columns");
  const auto set_method = [&flags](const std::string& word) {
    flags.method = parse_name<transactions::Method>(word, "--method");
  };
  command.add_option_function<std::string>("--method", set_method, "How series are found")
      ->type_name(choices_of<transactions::Method>())
      ->default_str(std::string(name_of(flags.method)));
  add_format_flags(command, flags.data.format);
}

void add_recurring(CLI::App& app) {
  struct Flags : LogJob {
    std::string table;
  };
  const auto flags = std::make_shared<Flags>();
  CLI::App& command = *app.add_subcommand("recurring", "Find the recurring payments in a transaction log");
  add_log_flags(command, *flags);
  add_list(command, "--keep", flags->columns.keep, kKeepHelp);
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

void add_profile(CLI::App& app) {
  struct Flags : ProfileJob {
    std::string out;
    bool json = false;
  };
  const auto flags = std::make_shared<Flags>();
  CLI::App& command = *app.add_subcommand("profile", "Describe a transaction log: its customers, activity and amounts");
  add_log_flags(command, *flags);
  add_list(command, "--only", flags->filter.accounts, "Only these accounts")->group("Filters");
  add_list(command, "--year", flags->filter.years, "Only these years")->check(CLI::Range(1900, 2199))->group("Filters");
  command.add_option("--min-amount", flags->filter.least_amount, "Whatever its sign")->group("Filters");
  command.add_option("--max-amount", flags->filter.most_amount, "Whatever its sign")->group("Filters");
  auto* out =
      command.add_option("--out", flags->out, "Write report.html and results.json into this folder")->type_name("DIR");
  add_list(command, "--show", flags->shown, "Accounts whose series the report plots; by default a lone --only")
      ->needs(out);
  command.add_flag("--json", flags->json, "Print JSON");
  command.callback([flags] {
    const TransactionLog log = read_transaction_log(flags->data, flags->columns);
    const LogProfile profile = profile_of(log, flags->filter);
    if (!flags->out.empty()) {
      const auto report = write_profile(flags->out, to_json_text(profile), page_of(*flags, log, profile));
      fmt::print(stderr, "Report: {}\n", report.string());
    }
    fmt::print("{}", flags->json ? to_json_text(profile) : to_text(profile));
  });
}

void add_features(CLI::App& app) {
  struct Flags {
    std::string schema;
    DataFile data;
    std::vector<std::string> keep;
  };
  const auto flags = std::make_shared<Flags>();
  CLI::App& command = *app.add_subcommand("features", "Write each row's behavioural features as CSV");
  command.add_option("schema", flags->schema, "Schema file")->required();
  command.add_option("data", flags->data.path, kDataHelp)->required();
  add_list(command, "--keep", flags->keep, kKeepHelp);
  add_mapping_flag(command, flags->data.mapping);
  add_format_flags(command, flags->data.format);
  command.callback([flags] { write_features(load_schema(flags->schema), flags->data, flags->keep, std::cout); });
}

}  // namespace

void add_transaction_commands(CLI::App& app) {
  add_recurring(app);
  add_profile(app);
  add_features(app);
}

}  // namespace hanse::cli
