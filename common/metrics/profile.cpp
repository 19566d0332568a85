#include "common/metrics/profile.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "common/base/calendar.hpp"
#include "common/page/chart.hpp"

namespace hanse {
namespace {

/// From the first cell that is not empty to the last.
Html cells_chart(const std::string& title, const std::string& counted, const Cells& cells, bool whole_numbers) {
  const auto filled = [](double count) { return count > 0; };
  const auto& [edges, counts] = cells;
  const std::size_t end = counts.rend() - std::find_if(counts.rbegin(), counts.rend(), filled);
  BarChart bars{.title = title, .y = {counted}, .bars = {{counted}}};
  for (std::size_t cell = std::ranges::find_if(counts, filled) - counts.begin(); cell < end; ++cell) {
    const double low = cell == 0 ? 0 : edges[cell - 1];
    const double high = cell == edges.size() ? low : edges[cell] - (whole_numbers ? 1 : 0);
    bars.groups.push_back(fmt::format("{:.7g}", low) + (cell == edges.size() ? " or more"
                                                        : high > low         ? fmt::format("–{:.7g}", high)
                                                                             : ""));
    bars.bars[0].values.push_back(std::round(counts[cell]));
  }
  return bars.groups.empty() ? paragraph(title + ": there is too little to show.") : chart(bars);
}

Html months_chart(const Profile& profile) {
  const std::string counted = profile.customers ? "Active accounts" : "Transactions";
  BarChart bars{.title = counted + " by month", .y = {counted}, .bars = {{counted}}};
  for (const double count : profile.active) {
    bars.groups.push_back(month_text(profile.first_month + static_cast<int>(bars.groups.size())));
    bars.bars[0].values.push_back(std::round(count));
  }
  return bars.groups.empty() ? paragraph(bars.title + ": there is too little to show.") : chart(bars);
}

}  // namespace

// A search without branches, since which cell comes next cannot be guessed.
void Cells::add(float value) {
  std::size_t cell = 0;
  for (std::size_t left = counts.size(); left > 1; left -= left / 2)
    cell += (edges[cell + left / 2 - 1] <= value) * (left / 2);
  ++counts[cell];
}

double Cells::total() const { return std::reduce(counts.begin(), counts.end()); }

std::size_t Cells::cell_at(double share) const {
  std::size_t cell = 0;
  for (double left = share * total(); cell + 1 < counts.size() && left > counts[cell]; ++cell) left -= counts[cell];
  return cell;
}

double Cells::quantile(double share) const {
  const std::size_t cell = cell_at(share);
  if (cell == 0) return 0;
  if (cell == edges.size()) return edges.back();
  const double below = std::reduce(counts.begin(), counts.begin() + static_cast<std::ptrdiff_t>(cell));
  return std::lerp(edges[cell - 1], edges[cell], (share * total() - below) / counts[cell]);
}

Cells amount_cells() {
  std::vector<float> edges;
  for (int decade = -2; decade < 10; ++decade) {
    for (const double step : {1.0, 1.25, 1.6, 2.0, 2.5, 3.2, 4.0, 5.0, 6.4, 8.0})
      edges.push_back(static_cast<float>(step * std::pow(10, decade)));
  }
  return {edges};
}

Cells count_cells() {
  constexpr float kLast = 1e6;
  std::vector<float> edges{1};
  while (edges.back() < kLast) edges.push_back(edges.back() < 12 ? edges.back() + 1 : std::round(edges.back() * 1.25F));
  return {edges};
}

Html profile_sections(const Profile& profile) {
  std::vector<Fact> figures;
  if (profile.customers) figures.push_back({"Customers", html("{:.0f}", *profile.customers)});
  figures.push_back({"Transactions", html("{:.0f}", profile.transactions)});
  if (const auto& quartiles = profile.quartiles) {
    figures.push_back({"Median amount", html("{:.2f}", (*quartiles)[1]),
                       html("half lie from {:.2f} to {:.2f}", (*quartiles)[0], (*quartiles)[2])});
  }
  Html activity = months_chart(profile);
  if (profile.customers)
    activity += cells_chart("Transactions in a customer's month", "Customer-months", profile.monthly_rows, true);
  return headline_figures(figures) + section("Activity", activity) +
         section("Amounts",
                 cells_chart("Transactions by amount, without its sign", "Transactions", profile.amounts, false));
}

void to_json(nlohmann::json& json, const Profile& profile) {
  const auto cells_json = [](const Cells& cells) {
    return nlohmann::json{{"edges", cells.edges}, {"counts", cells.counts}};
  };
  json = {{"version", 1}, {"transactions", profile.transactions}, {"amounts", cells_json(profile.amounts)}};
  if (profile.quartiles) json["quartiles"] = *profile.quartiles;
  auto& months = json[profile.customers ? "active_accounts" : "transactions_by_month"] = nlohmann::json::object();
  for (const double count : profile.active)
    months.emplace(month_text(profile.first_month + static_cast<int>(months.size())), count);
  if (!profile.customers) return;
  json["customers"] = *profile.customers;
  json["transactions_per_customer_month"] = cells_json(profile.monthly_rows);
}

}  // namespace hanse
