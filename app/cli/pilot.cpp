// The commands of a pilot: participant, coordinator and job.
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "app/cli/commands.hpp"
#include "app/follow_job.hpp"
#include "common/base/log.hpp"
#include "common/base/printable.hpp"
#include "coordinator/coordinator.hpp"
#include "coordinator/job.hpp"
#include "participant/daemon.hpp"

namespace hanse::cli {
namespace {

struct Arguments {
  std::string config;
  std::string file;
  std::string job;
  std::string reason;
  std::string out;
  bool wait = false;
  bool detach = false;
};

/// Turns the log on. SIGINT or SIGTERM then asks for a clean stop, and a second one ends the process.
std::stop_token become_service() {
  start_logging();
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::stop_source stop;
  std::thread([signals, stop]() mutable {
    int number = 0;
    sigwait(&signals, &number);
    stop.request_stop();
    sigwait(&signals, &number);
    std::_Exit(128 + number);
  }).detach();
  return stop.get_token();
}

/// The commands that share one settings file.
class Group {
 public:
  Group(CLI::App& parent, std::string config) : parent_(parent), arguments_(new Arguments{std::move(config)}) {}

  CLI::App& add(const std::string& name, const std::string& help, void (*act)(const Arguments&)) {
    CLI::App& command = *parent_.add_subcommand(name, help);
    command.add_option("-c,--config", arguments_->config, "The settings file")->capture_default_str();
    command.callback([act, arguments = arguments_] { act(*arguments); });
    return command;
  }
  Arguments* operator->() { return arguments_.get(); }

 private:
  CLI::App& parent_;
  std::shared_ptr<Arguments> arguments_;
};

LedgerSettings ledger_of(const Arguments& arguments) { return load_participant_settings(arguments.config).ledger; }

void print(const Balance& balance) {
  fmt::print("Budget ε = {:g} at δ = {:g}: {:g} spent, {:g} reserved, {:g} left\n", balance.budget, balance.delta,
             balance.spent, balance.reserved, balance.left);
}

void make_ledger(const Arguments& arguments) {
  const auto settings = load_participant_settings(arguments.config);
  const Unit unit = settings.schema.unit();
  create_ledger(settings.ledger, unit, settings.folds);
  fmt::print("Made the ledger in {}. It protects each {}.\n", settings.ledger.folder.string(), name_of(unit));
  print(ledger_status(settings.ledger).balance);
}

void check_bank(const Arguments& arguments) {
  std::vector<std::string> failed;
  for (const Finding& finding : check_participant(load_participant_settings(arguments.config))) {
    fmt::print("{:<6} {}: {}\n", finding.passed ? "ok" : "FAILED", finding.subject, finding.text);
    if (!finding.passed) failed.push_back(finding.subject);
  }
  if (!failed.empty()) fail("the check failed: {}", fmt::join(failed, ", "));
}

void show_ledger(const Arguments& arguments) {
  const LedgerStatus status = ledger_status(ledger_of(arguments));
  fmt::print("{} protects each {}. Its log has {} entries.\n", status.bank, name_of(status.unit), status.entries);
  print(status.balance);
  for (const JobSummary& job : status.jobs) {
    fmt::print("{}  {:<8}  ε = {:g} of at most {:g} spent  {}: {}\n", printable(job.job), job.state, job.spent,
               job.most, printable(job.analyst), printable(job.description));
  }
}

void print(const JobStatus& status) {
  fmt::print("{}  {:<9}  {}  {}\n", printable(status.job), name_of(status.state), printable(status.analyst),
             printable(status.detail));
  std::fflush(stdout);
}

void follow(Analyst& analyst, const std::string& job) {
  follow_job(analyst, job, [](const JobStatus& status) { print(status); });
}

void print_costs(const Quote& quote) {
  fmt::print(
      "{} {}. At most ε = {:g} on training rows, {:g} on validation rows and {:g} on test rows, for evaluation.\n"
      "No row is in two folds, so a bank pays the largest of the three.\n",
      quote.runs, quote.runs == 1 ? "run" : "runs", quote.folds[0], quote.folds[1], quote.folds[2]);
  if (quote.derived > 0) {
    fmt::print("The smaller budgets are derived from the largest, so {} of the runs cost nothing to train.\n",
               quote.derived);
  }
  if (std::ranges::any_of(quote.banks, [](const BankQuote& bank) { return bank.budget.delta > 0; })) {
    fmt::print(
        "A bank with δ above 0 shows the cost at its own δ. There, Laplace noise counts for more, and a job takes\n"
        "less than its cost from what is left.\n");
  }
}

void plan_job(const Arguments& arguments) {
  const Quote quote = Analyst(arguments.config).plan(read_job_file(arguments.file));
  print_costs(quote);
  fmt::print("\n{:<24} {:>10} {:>10} {:>10} {:>8}\n", "Bank", "Cost", "Left", "Budget", "δ");
  std::vector<std::string> unable;
  for (const BankQuote& bank : quote.banks) {
    const std::string remark = !bank.problem.empty() ? bank.problem : bank.connected ? "" : "it is away";
    fmt::print("{:<24} {:>10} {:>10.6g} {:>10.6g} {:>8g}  {}\n", printable(bank.bank),
               bank.cost > 0 ? fmt::format("{:.6g}", bank.cost) : "-", bank.budget.left, bank.budget.total,
               bank.budget.delta, printable(remark));
    if (!bank.problem.empty()) unable.push_back(printable(bank.bank));
  }
  if (quote.banks.size() - unable.size() < quote.quorum) fail("{} cannot take this job now", fmt::join(unable, ", "));
  if (!unable.empty()) fmt::print("\nThe job would go on without {}.\n", fmt::join(unable, ", "));
}

void submit_job(const Arguments& arguments) {
  Analyst analyst(arguments.config);
  if (!arguments.out.empty()) Analyst::check_report_folder(arguments.out);
  const JobStatus job = analyst.submit(read_job_file(arguments.file));
  fmt::print("{}\n", printable(job.job));
  if (arguments.detach) return;
  follow(analyst, job.job);
  if (!arguments.out.empty()) fmt::print("Report: {}\n", analyst.report(job.job, arguments.out).string());
}

void show_jobs(const Arguments& arguments) {
  Analyst analyst(arguments.config);
  if (arguments.wait) return follow(analyst, arguments.job);
  for (const JobStatus& status : analyst.status(arguments.job)) print(status);
}

void add_participant(CLI::App& app) {
  Group group(*app.add_subcommand("participant", "A bank's daemon and its ledger")->require_subcommand(1),
              "participant.toml");
  group.add("init", "Make the bank's ledger, once", make_ledger);
  group.add("check", "Try the certificate, ledger, connection and data, at no cost", check_bank);
  group.add("run", "Answer the coordinator's queries until stopped", [](const Arguments& arguments) {
    const auto stop = become_service();
    run_participant(load_participant_settings(arguments.config), stop);
  });
  group.add("status", "Show the budget that is left, and each job", show_ledger);
  const auto approve = [](const Arguments& arguments) { approve_job(ledger_of(arguments), arguments.job); };
  group.add("approve", "Let a waiting job begin", approve).add_option("job", group->job)->required();
  const auto reject = [](const Arguments& arguments) { reject_job(ledger_of(arguments), arguments.job); };
  group.add("reject", "Refuse a waiting job, or stop one that has begun", reject)
      .add_option("job", group->job)
      ->required();
  const auto raise = [](const Arguments& arguments) { print(raise_budget(ledger_of(arguments), arguments.reason)); };
  const auto restore = [](const Arguments& arguments) {
    print(restore_ledger(ledger_of(arguments), arguments.reason));
  };
  for (CLI::App* act : {&group.add("raise-budget", "Raise the ledger's cap to the policy's budget", raise),
                        &group.add("restore", "Accept a ledger that was copied back from a backup", restore)}) {
    act->add_option("--reason", group->reason, "Why, for the audit log")->required();
  }
}

void add_job(CLI::App& app) {
  Group group(*app.add_subcommand("job", "An analyst's jobs")->require_subcommand(1), "analyst.toml");
  const std::string file_help = "The job's TOML file";
  const std::string out_help = "A new folder for the report, results and models";
  group.add("plan", "Show what a job would cost each bank", plan_job)
      .add_option("file", group->file, file_help)
      ->required();
  CLI::App& submit = group.add("submit", "Queue a job, print its id and follow it to its end", submit_job);
  submit.add_option("file", group->file, file_help)->required();
  auto* detach = submit.add_flag("--detach", group->detach, "Return once the job is queued");
  submit.add_option("--out", group->out, out_help)->excludes(detach);
  CLI::App& status = group.add("status", "Show one job, or all", show_jobs);
  auto* job = status.add_option("job", group->job);
  status.add_flag("--wait", group->wait, "Follow the job, and fail unless it finishes")->needs(job);
  const auto cancel = [](const Arguments& arguments) { print(Analyst(arguments.config).cancel(arguments.job)); };
  group.add("cancel", "End a job and free what it had reserved", cancel).add_option("job", group->job)->required();
  CLI::App& report = group.add("report", "Fetch a finished job's report", [](const Arguments& arguments) {
    fmt::print("Report: {}\n", Analyst(arguments.config).report(arguments.job, arguments.out).string());
  });
  report.add_option("job", group->job)->required();
  report.add_option("--out", group->out, out_help)->required();
}

}  // namespace

void add_pilot_commands(CLI::App& app) {
  add_participant(app);
  Group(app, "coordinator.toml")
      .add("coordinator", "Serve banks and analysts until stopped", [](const Arguments& arguments) {
        const auto stop = become_service();
        run_coordinator(load_coordinator_settings(arguments.config), stop);
      });
  add_job(app);
}

}  // namespace hanse::cli
