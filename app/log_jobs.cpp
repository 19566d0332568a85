#include "app/log_jobs.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/base/new_files.hpp"
#include "common/base/printable.hpp"
#include "common/base/settings_file.hpp"

namespace hanse::transactions {

void read_log_job(const Settings& table, LogJob& job) {
  job.data.format = read_csv_format(table);
  job.columns.account = table.require<std::string>("account");
  job.columns.date = table.require<std::string>("date");
  job.columns.amount = table.require<std::string>("amount");
  table.read("direction", job.columns.direction);
  table.read("counterparty", job.columns.counterparty);
  table.read("method", job.method);
}

void read_profile_job(const Settings& table, ProfileJob& job) {
  read_log_job(table, job);
  table.read("only", job.filter.accounts);
  table.read("year", job.filter.years);
  table.read("min_amount", job.filter.least_amount);
  table.read("max_amount", job.filter.most_amount);
  table.read("show", job.shown);
}

std::string summary_of(const TransactionLog& log, std::span<const Series> series, Method method) {
  std::size_t payments = 0;
  for (const Series& one : series) payments += one.payments.size();
  std::string text = fmt::format("{} transactions of {} accounts", log.transactions.size(), log.accounts.size());
  if (!log.transactions.empty()) text += fmt::format(", {} to {}", day_text(log.first_day), day_text(log.last_day));
  text += fmt::format(": {} are in {} series", payments, series.size());
  const auto missing =
      std::ranges::count_if(log.transactions, [](const Transaction& each) { return std::isnan(each.amount); });
  if (missing > 0) text += fmt::format(", and {} have no amount", missing);
  if (method == Method::automatic && !log.columns.counterparty.empty()) {
    text += printable(fmt::format(", with the counterparty from {}", fmt::join(log.columns.counterparty, " and ")));
  }
  return text;
}

std::string page_of(const ProfileJob& job, const TransactionLog& log, const LogProfile& profile) {
  const bool lone = job.shown.empty() && job.filter.accounts.size() == 1;
  return to_page(profile, log, lone ? job.filter.accounts : job.shown, job.method);
}

std::filesystem::path write_profile(const std::filesystem::path& folder, std::string_view json, std::string_view page) {
  const auto report = folder / "report.html";
  if (exists(report)) fail("{} exists: remove it, or name another folder with --out", report.string());
  write_new_files({{.path = folder / "results.json", .content = std::string(json), .owner_only = true},
                   {.path = report, .content = std::string(page), .owner_only = true}});
  return absolute(report);
}

}  // namespace hanse::transactions
