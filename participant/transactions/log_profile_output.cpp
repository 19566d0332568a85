#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "common/base/printable.hpp"
#include "common/page/chart.hpp"
#include "participant/data/csv/records.hpp"
#include "participant/transactions/log_profile.hpp"

namespace hanse::transactions {
namespace {

constexpr std::size_t kUnusualInText = 10;
constexpr std::size_t kUnusualOnPage = 100;
// A browser draws an account with a million transactions as quickly as any other.
constexpr std::size_t kMostSeriesDrawn = 24;
constexpr std::size_t kMostPointsInLine = 3000;

std::string more_than(std::size_t listed, const LogProfile& profile) {
  return profile.unusual.size() <= listed
             ? ""
             : fmt::format("and {} more, which --json lists", profile.unusual.size() - listed);
}

Html unusual_section(const LogProfile& profile) {
  std::vector<std::vector<Html>> rows;
  for (const UnusualAccount& each :
       std::span(profile.unusual).first(std::min(profile.unusual.size(), kUnusualOnPage))) {
    rows.push_back({each.account, each.reason, html("{:.1f}", each.times_usual)});
  }
  const Html listed =
      table({{"Account"}, {"Why"}, {"Times the usual", true}}, rows) + small_print(more_than(kUnusualOnPage, profile));
  return section("Unusual activity", rows.empty() ? paragraph("No account stands out.") : listed);
}

double in_years(int day) { return std::round(1000 * (1970 + day / 365.2425)) / 1000; }

/// The same payments over time and on the cylinder, cut open along the first of the month.
struct AccountCharts {
  LineChart over_time{"Payments over time", {"Year"}, {"Amount", true}};
  LineChart cylinder{"On the cylinder, unrolled: the 31st lies beside the 1st",
                     {"Day of the month", false, 0, 32, {1, 5, 10, 15, 20, 25, 31}},
                     {"Amount", true}};

  void add(const std::string& name, std::vector<Transaction> payments, const Filter& filter, int colour) {
    std::erase_if(payments,
                  [&](const Transaction& each) { return !(std::abs(each.amount) > 0 && filter.keeps(each)); });
    if (payments.empty()) return;
    for (LineChart* each : {&over_time, &cylinder}) each->lines.push_back({name, {}, Stroke::points, colour});
    for (std::size_t i = 0; i < payments.size(); i += (payments.size() - 1) / kMostPointsInLine + 1) {
      const double size = std::abs(payments[i].amount);
      over_time.lines.back().points.push_back({in_years(payments[i].day), size});
      cylinder.lines.back().points.push_back({static_cast<double>(Date(payments[i].day).of_month), size});
    }
  }
};

Html account_section(const TransactionLog& log, const Account& account, const Filter& filter, Method method) {
  const std::vector<Series> series = find_series(log, account, method);
  AccountCharts charts;
  std::vector<std::vector<Html>> rows;
  std::set<std::uint32_t> drawn;
  for (const Series& one : std::span(series).first(std::min(series.size(), kMostSeriesDrawn))) {
    const std::string amount = fmt::format("{:.2f}", one.usual_amount);
    charts.add(fmt::format("{} {}", amount, period_text(one)), one.payments, filter, static_cast<int>(rows.size()));
    for (const Transaction& payment : one.payments) drawn.insert(payment.row);
    const Transaction& first = one.payments.front();
    rows.push_back({amount, log.directions[first.direction], period_text(one), html("{}", one.payments.size()),
                    day_text(first.day), day_text(one.payments.back().day),
                    one.stopped    ? badge(Tone::warning, "stopped")
                    : one.next_day ? day_text(*one.next_day)
                                   : ""});
  }
  std::vector<Transaction> others;
  std::ranges::copy_if(log.of(account), std::back_inserter(others),
                       [&](const Transaction& each) { return !drawn.contains(each.row); });
  charts.add("other", std::move(others), filter, kGrey);

  Html body = paragraph(
      html("{} transactions, with {} series by the method {}.", account.count, series.size(), name_of(method)));
  if (!rows.empty())
    body += table(
        {{"Usual amount", true}, {"Direction"}, {"Period"}, {"Payments", true}, {"First"}, {"Last"}, {"Next"}}, rows);
  if (!charts.over_time.lines.empty()) body += chart(charts.over_time) + chart(charts.cylinder);
  if (series.size() > kMostSeriesDrawn || account.count > kMostPointsInLine) {
    body += small_print(html("This shows the first {} series, and at most {} payments of each kind.", kMostSeriesDrawn,
                             kMostPointsInLine));
  }
  return section("Account " + account.name, body);
}

}  // namespace

std::string to_text(const LogProfile& profile) {
  const Profile& all = profile.profile;
  std::string text = fmt::format("{}\nCustomers: {}\nTransactions: {}\n", printable(profile.filter.text()),
                                 *all.customers, all.transactions);
  if (all.quartiles)
    text += fmt::format("Amount quartiles: {:.2f}, {:.2f}, {:.2f}\n", (*all.quartiles)[0], (*all.quartiles)[1],
                        (*all.quartiles)[2]);
  if (all.active.empty()) return text;
  text += fmt::format("Transactions per customer-month: {:.2f} on average\nActive accounts, January to December:",
                      all.transactions / all.monthly_rows.total());
  for (int month = all.first_month / 12 * 12; month < all.first_month + std::ssize(all.active); ++month) {
    if (month % 12 == 0) text += fmt::format("\n  {}", month / 12);
    text += fmt::format(" {:7}", month < all.first_month ? 0 : all.active[month - all.first_month]);
  }
  text += fmt::format("\nUnusual activity:{}\n", profile.unusual.empty() ? " none" : "");
  for (const UnusualAccount& each :
       std::span(profile.unusual).first(std::min(profile.unusual.size(), kUnusualInText))) {
    text += fmt::format("  {}: {}\n", shown(each.account), each.reason);
  }
  return profile.unusual.size() > kUnusualInText ? fmt::format("{}  {}\n", text, more_than(kUnusualInText, profile))
                                                 : text;
}

std::string to_json_text(const LogProfile& profile) {
  nlohmann::json json = profile.profile;
  json["filter"] = profile.filter.text();
  json["unusual"] = nlohmann::json::array();
  for (const auto& [account, reason, times_usual] : profile.unusual) {
    json["unusual"].push_back({{"account", account}, {"reason", reason}, {"times_usual", times_usual}});
  }
  return json.dump(2) + "\n";
}

std::string to_page(const LogProfile& profile, const TransactionLog& log, std::span<const std::string> shown,
                    Method method) {
  Html body = notice(Tone::warning, "These figures are exact and name accounts. Keep this page inside the bank.") +
              profile_sections(profile.profile) + unusual_section(profile);
  for (const std::string& name : shown) body += account_section(log, find_account(log, name), profile.filter, method);
  return render({"Profile of a transaction log", profile.filter.text(), body});
}

}  // namespace hanse::transactions
