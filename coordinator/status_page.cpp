#include "coordinator/status_page.hpp"

#include <algorithm>

#include "common/base/files.hpp"
#include "common/page/page.hpp"

namespace hanse {
namespace {

std::string report_path(const JobStatus& job) { return fmt::format("/jobs/{}/report.html", job.job); }

Html connection_of(const BankStatus& bank) {
  if (bank.connected) return badge(Tone::good, "connected");
  return bank.trusted ? badge(Tone::warning, "away") : badge(Tone::bad, "expired or revoked");
}

Html bank_table(const std::vector<BankStatus>& banks) {
  if (banks.empty()) return paragraph("No bank has joined yet.");
  std::vector<std::vector<Html>> rows;
  for (const BankStatus& bank : banks) {
    const BankBudget& budget = bank.budget;
    rows.push_back({bank.name, connection_of(bank), html("{:g}", budget.total), html("{:g}", budget.delta),
                    html("{:.4g}", budget.spent), html("{:.4g}", budget.left),
                    meter(budget.total > 0 ? budget.spent / budget.total : 0)});
  }
  return table({{"Bank"},
                {"Connection"},
                {"Budget ε", true},
                {"δ", true},
                {"Spent", true},
                {"Left", true},
                {"Share spent"}},
               rows) +
         small_print(
             "As each bank last gave them, when it joined or a job began or ended. What a running job has "
             "reserved is not left. The bank's own ledger decides.");
}

Html job_table(const std::vector<JobStatus>& jobs) {
  if (jobs.empty()) return paragraph("No job has been submitted yet.");
  std::vector<std::vector<Html>> rows;
  for (const JobStatus& job : jobs) {
    const bool finished = job.state == JobStage::finished;
    const Tone tone = finished ? Tone::good : has_ended(job.state) ? Tone::bad : Tone::warning;
    rows.push_back({code(job.job), job.analyst, job.description, badge(tone, name_of(job.state)), job.detail,
                    finished ? html("<a href=\"{}\">Report</a>", report_path(job).substr(1)) : Html()});
  }
  std::ranges::reverse(rows);  // The newest first.
  return table({{"Job"}, {"Analyst"}, {"Description"}, {"State"}, {"Detail"}, {""}}, rows);
}

// A label needs no escaping, since a certificate's name is a safe one.
std::string metrics(const std::vector<BankStatus>& banks, const std::vector<JobStatus>& jobs) {
  std::string text;
  const auto gauge = [&](std::string_view name, std::string_view help) {
    text += fmt::format("# HELP hanse_{0} {1}\n# TYPE hanse_{0} gauge\n", name, help);
  };
  const auto bank_gauge = [&](std::string_view name, std::string_view help, double (*value)(const BankStatus&)) {
    gauge(name, help);
    for (const BankStatus& bank : banks)
      text += fmt::format("hanse_{}{{bank=\"{}\"}} {}\n", name, bank.name, value(bank));
  };
  bank_gauge("bank_connected", "Whether the bank is connected.",
             [](const BankStatus& bank) { return bank.connected ? 1. : 0.; });
  bank_gauge("bank_budget_epsilon", "The bank's lifetime budget.",
             [](const BankStatus& bank) { return bank.budget.total; });
  bank_gauge("bank_spent_epsilon", "What the bank has spent.",
             [](const BankStatus& bank) { return bank.budget.spent; });
  bank_gauge("bank_left_epsilon", "The most that a new job may cost.",
             [](const BankStatus& bank) { return bank.budget.left; });
  gauge("jobs", "Jobs in each state.");
  for (std::size_t index = 0; index < kNames<JobStage>.size(); ++index) {
    const auto state = static_cast<JobStage>(index);
    text += fmt::format("hanse_jobs{{state=\"{}\"}} {}\n", name_of(state),
                        std::ranges::count(jobs, state, &JobStatus::state));
  }
  return text;
}

}  // namespace

std::optional<HttpPage> status_page(std::string_view path, const Roster& roster, const JobQueue& jobs) {
  if (path == "/health") return HttpPage{"ok\n", "text/plain"};
  const auto statuses = jobs.statuses();
  if (path == "/metrics") return HttpPage{metrics(roster.banks(), statuses), "text/plain; version=0.0.4"};
  if (path == "/") {
    return HttpPage{render({.title = "Coordinator",
                            .subtitle = "Banks, budgets and jobs",
                            .body = section("Banks", bank_table(roster.banks())) + section("Jobs", job_table(statuses)),
                            .refresh_seconds = 5})};
  }
  const auto job = std::ranges::find(statuses, path, report_path);
  if (job == statuses.end() || job->state != JobStage::finished) return std::nullopt;
  return HttpPage{read_file(jobs.results(job->job) / kReportFile)};
}

}  // namespace hanse
