#include "coordinator/profile_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "common/base/files.hpp"
#include "common/learn/inquiry.hpp"
#include "common/page/page.hpp"
#include "coordinator/allotment.hpp"

namespace hanse {
namespace {

constexpr std::uint32_t kRun = 1;
constexpr std::array kFolds{Fold::train, Fold::validation, Fold::test};
constexpr double kUnclippedShare = 0.98;  // Of the customers.
// In deviations of the noise. A stray cell would set a clip or the years, but only blemish a chart.
constexpr double kSurely = 5;
constexpr double kVisibly = 3.5;
constexpr int kFirstYear = 1980, kLastYear = 2100, kMostYears = 21;

struct Question {
  LogMeasure measure;
  Cells cells;
  double clip = 1;
  double share = 0;  // Of the budget.
};

struct Reply {
  Cells cells;
  double deviation = 0;

  Cells above_noise(double deviations) const {
    Cells kept = cells;
    std::ranges::replace_if(kept.counts, [&](double count) { return count < deviations * deviation; }, 0);
    return kept;
  }

  /// The first cell that stands out of the noise and one past the last.
  std::pair<int, int> filled(double deviations) const {
    const auto counts = above_noise(deviations).counts;
    const auto positive = [](double count) { return count > 0; };
    const int end = static_cast<int>(counts.rend() - std::find_if(counts.rbegin(), counts.rend(), positive));
    return {std::min<int>(end, static_cast<int>(std::ranges::find_if(counts, positive) - counts.begin())), end};
  }
};

/// Asks each question of all three folds, and adds up folds and banks.
class Survey {
 public:
  Survey(const Sweep& sweep, Consortium& banks) : budget_(allot(sweep).runs.front().budget), banks_(&banks) {}

  std::vector<Reply> ask(const std::vector<Question>& questions) {
    std::vector<Query> batch;
    for (const auto& [measure, cells, clip, share] : questions) {
      for (const Fold fold : kFolds) {
        batch.push_back({.run = kRun,
                         .sequence = sequence_++,
                         .purpose = Purpose::profile,
                         .fold = fold,
                         .cost = share_of(budget_[std::to_underlying(fold)], share),
                         .body = Histogram{.axes = {{.edges = cells.edges, .measure = measure}}, .clip = clip}});
      }
    }
    const std::vector<BankAnswers> banks = banks_->ask(batch);
    std::vector<Reply> replies;
    for (std::size_t q = 0; q < batch.size(); ++q) {
      if (q % kFolds.size() == 0) replies.push_back({questions[q / kFolds.size()].cells});
      auto& [cells, deviation] = replies.back();
      const Shape shape = shape_of(batch[q]);
      for (const BankAnswers& bank : banks) {
        deviation = std::hypot(deviation, shape.step * std::sqrt(Noise(shape.sensitivity, batch[q].cost).variance()));
        for (std::size_t cell = 0; cell < cells.counts.size(); ++cell)
          cells.counts[cell] += shape.step * static_cast<double>(bank.answers[q].values[cell]);
      }
    }
    return replies;
  }

 private:
  PerFold<Cost> budget_;
  Consortium* banks_;
  std::uint32_t sequence_ = 0;
};

/// One cell for each `step` months from `first` to before `end`, between two for what lies outside.
Cells month_cells(int first, int end, int step) {
  std::vector<float> edges;
  for (int month = first; month <= end; month += step) edges.push_back(static_cast<float>(month));
  return {edges};
}

/// The months of the years that stand out, and of a year on each side, which may hold too few of them to do so.
Cells months_to_ask(Reply years) {
  years.cells.counts.front() = years.cells.counts.back() = 0;
  const auto [first, end] = years.filled(kSurely);
  if (first == end) return {};
  return month_cells(12 * (kFirstYear + std::max(first - 2, end - kMostYears)), 12 * (kFirstYear + end), 1);
}

double clip_for(const Reply& counts) {
  const Cells cells = counts.above_noise(kSurely);
  return std::clamp(cells.edges[std::min(cells.cell_at(kUnclippedShare), cells.edges.size() - 1)] - 1.0, 1.0, 1e6);
}

void take_months(Reply months, Profile& profile) {
  months.cells.counts.front() = months.cells.counts.back() = 0;
  const auto [first, end] = months.filled(kVisibly);
  if (first < end) profile.first_month = static_cast<int>(months.cells.edges[first - 1]);
  for (int cell = first; cell < end; ++cell) profile.active.push_back(std::max(months.cells.counts[cell], 0.0));
}

Html method_section(const Sweep& sweep, const NoisedProfile& noised, const Attendance& attendance) {
  const Recipe& recipe = sweep.plan.recipe;
  const std::string delta = recipe.mechanism == Mechanism::gaussian ? fmt::format(", δ = {}", recipe.delta) : "";
  std::vector<Fact> facts{
      {"Banks", fmt::format("{}", fmt::join(attendance.took_part, ", "))},
      {"Cost to each bank", html("ε = {}{}", sweep.plan.epsilons.front(), delta),
       noised.profile.customers ? "for each customer; a customer of two banks is counted at each" : "for each row"},
      {"Noise",
       html("±{:.0f} in the transactions, ±{:.0f} in a bar of amounts, ±{:.0f} in a month", noised.transactions_noise,
            noised.amount_noise, noised.month_noise),
       "standard deviations; bars that the noise hides are left out"},
      {"Job", code(attendance.job)}};
  if (noised.profile.customers) {
    facts.push_back(
        {"Busy customers",
         html("count for at most {:.0f} transactions and {:.0f} months", noised.most_rows, noised.most_months),
         "so totals can be too low"});
  }
  for (const Absence& absence : attendance.missing)
    facts.push_back({absence.bank, absence.reason, "so some figures leave it out"});
  return section("How this was measured", fact_list(facts));
}

}  // namespace

Offer profile_offer(const Sweep& sweep) {
  require_private_behaviours(sweep.schema);
  if (run_count(sweep.plan) != 1) fail("a profile is one run: give one epsilon, one mechanism and no repeats");
  if (sweep.plan.secure_aggregation) fail("a profile takes each bank's whole noise: leave out secure_aggregation");
  if (sweep.schema.time.empty() || sweep.schema.amount.empty())
    fail("a profile needs the schema to name a time and an amount column");
  return {.description = "a profile of the transactions",
          .schema_hash = sweep.schema.hash(),
          .kinds = {QueryKind::histogram},
          .runs = {{kRun, allot(sweep).runs.front().budget}}};
}

NoisedProfile run_profile(const Sweep& sweep, Consortium& banks) {
  Survey survey(sweep, banks);
  NoisedProfile noised;
  Profile& profile = noised.profile;
  const bool by_customer = !sweep.schema.customer.empty();

  std::vector<Question> first{{LogMeasure::month, month_cells(12 * kFirstYear, 12 * kLastYear, 12), 1, 0.1}};
  if (by_customer) {
    first.insert(first.end(), {{LogMeasure::rows, {}, 1, 0.05},
                               {LogMeasure::rows, count_cells(), 1, 0.15},
                               {LogMeasure::months, count_cells(), 1, 0.1}});
  }
  const std::vector<Reply> extent = survey.ask(first);
  if (by_customer) {
    profile.customers = std::max(extent[1].cells.total(), 0.0);
    noised.most_rows = clip_for(extent[2]);
    noised.most_months = clip_for(extent[3]);
  }

  const double part = by_customer ? 0.1 : 0.18;  // The shares of both rounds add up to one.
  std::vector<Question> second{{LogMeasure::amount, {}, noised.most_rows, part},
                               {LogMeasure::amount, amount_cells(), noised.most_rows, (by_customer ? 2 : 2.5) * part},
                               {LogMeasure::month, months_to_ask(extent[0]), noised.most_months, 1.5 * part}};
  if (by_customer) second.push_back({LogMeasure::rows_in_month, count_cells(), noised.most_months, 1.5 * part});
  const std::vector<Reply> replies = survey.ask(second);
  profile.transactions = std::max(replies[0].cells.total(), 0.0);
  profile.amounts = replies[1].above_noise(kVisibly);
  take_months(replies[2], profile);
  if (by_customer) profile.monthly_rows = replies[3].above_noise(kVisibly);
  // Quartiles of the few bars that stand out would be those of another distribution.
  if (const Cells& amounts = profile.amounts; amounts.total() > std::max(0.75 * profile.transactions, 0.0)) {
    profile.quartiles = {amounts.quantile(0.25), amounts.quantile(0.5), amounts.quantile(0.75)};
  }
  noised.transactions_noise = replies[0].deviation;
  noised.amount_noise = replies[1].deviation;
  noised.month_noise = replies[2].deviation;
  return noised;
}

void write_profile_folder(const std::filesystem::path& folder, const Sweep& sweep, const NoisedProfile& noised,
                          const Attendance& attendance) {
  nlohmann::json json = noised.profile;
  json.update({{"job", attendance.job},
               {"banks", attendance.took_part},
               {"epsilon", sweep.plan.epsilons.front()},
               {"clips", {{"transactions", noised.most_rows}, {"months", noised.most_months}}},
               {"noise",
                {{"transactions", noised.transactions_noise},
                 {"amounts", noised.amount_noise},
                 {"months", noised.month_noise}}}});
  write_file(folder / kResultsJson, json.dump(2) + "\n", {.replace = true});
  const Html body = profile_sections(noised.profile) + method_section(sweep, noised, attendance);
  write_file(folder / kReportFile, render({"Profile of the consortium", "Every figure holds noise.", body}),
             {.replace = true});
}

}  // namespace hanse
