#include "coordinator/job.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

#include "common/base/printable.hpp"
#include "common/learn/plan_file.hpp"
#include "common/net/member_settings.hpp"
#include "common/privacy/random.hpp"
#include "coordinator/aggregation.hpp"
#include "coordinator/profile_job.hpp"

namespace hanse {
namespace {

constexpr std::size_t kMostDescriptionBytes = 500;

std::vector<PlanEntry> entries_of(const Plan& plan) {
  std::vector<PlanEntry> entries;
  for (const Setting& setting : plan_settings()) entries.push_back({setting.name, setting.get(plan)});
  return entries;
}

void check_terms(const JobRequest& request) {
  if (request.banks.empty()) fail("no bank has joined yet: start the participants, or name them in `banks`");
  if (request.banks.size() > kMostBanks)
    fail("the job has {} banks: the limit is {}", request.banks.size(), kMostBanks);
  for (const std::string& bank : request.banks) check_name(bank, "a bank's name");
  if (const auto twice = std::ranges::adjacent_find(request.banks); twice != request.banks.end()) {
    fail("banks names {} twice", *twice);
  }
  if (request.quorum > request.banks.size()) {
    fail("quorum is {}, but the job has only {} banks", request.quorum, request.banks.size());
  }
  for (const double seconds : {request.deadline, request.approval_deadline}) {
    if (!(seconds > 0 && seconds <= kMostSeconds))
      fail("a deadline is {}: give up to {} seconds", seconds, kMostSeconds);
  }
  if (request.description.size() > kMostDescriptionBytes || printable(request.description) != request.description) {
    fail("description must be one line of at most {} bytes", kMostDescriptionBytes);
  }
}

std::string new_id(Random& random) {
  const auto now = moment_now();
  const auto second = std::chrono::floor<std::chrono::seconds>(now);
  return fmt::format("{:%Y%m%d-%H%M%S}-{:03}{:04x}", fmt::gmtime(second.time_since_epoch().count()),
                     (now - second).count() / 1000, random() & 0xffff);
}

/// In ε at `delta`. Nothing for Gaussian noise without a δ.
std::optional<double> cost_of(const Offer& offer, std::size_t fold, double delta) {
  Epsilon epsilon;
  Rho rho;
  for (const RunLimit& run : offer.runs) {
    const Cost& most = run.most[fold];
    rho = rho + to_rho(most);
    if (const auto* pure = std::get_if<Epsilon>(&most)) {
      epsilon = epsilon + *pure;
    } else if (delta == 0) {
      return std::nullopt;
    }
  }
  return delta == 0 ? epsilon.value() : epsilon_at(rho, delta);
}

BankQuote quote_for(const Offer& offer, const BankStatus& bank) {
  BankQuote quote{.bank = bank.name, .connected = bank.connected, .budget = bank.budget};
  for (std::size_t fold = 0; fold < kNames<Fold>.size(); ++fold) {
    const auto cost = cost_of(offer, fold, bank.budget.delta);
    if (!cost) quote.problem = "it does not allow Gaussian noise";
    quote.cost = std::max(quote.cost, cost.value_or(0));
  }
  if (quote.cost > bank.budget.left) quote.problem = "it has too little budget left";
  return quote;
}

}  // namespace

JobRequest read_job_file(const std::filesystem::path& path) {
  const Settings file = Settings::load(path);
  JobRequest request;
  file.read("description", request.description);
  file.read("banks", request.banks);
  file.read("profile", request.profile);
  file.read("quorum", request.quorum);
  file.read("deadline", request.deadline);
  file.read("approval_deadline", request.approval_deadline);
  Plan plan;
  read_plan(file, plan);
  request.plan = entries_of(plan);
  file.finish();
  return request;
}

Plan plan_of(const JobRequest& request) {
  Plan plan;
  for (const PlanEntry& entry : request.plan) {
    const auto setting = std::ranges::find(plan_settings(), entry.name, &Setting::name);
    if (setting == plan_settings().end()) fail("the coordinator has no setting '{}'", entry.name);
    setting->set(plan, entry.value);
  }
  return plan;
}

double delta_of(const Plan& plan) {
  const auto is_gaussian = [](const Plan& method) { return method.recipe.mechanism == Mechanism::gaussian; };
  return std::ranges::any_of(methods_of(plan), is_gaussian) ? plan.recipe.delta : 0;
}

Job make_job(JobRequest request, std::string analyst, const Schema& schema, const std::vector<BankStatus>& known) {
  if (request.banks.empty()) {
    for (const BankStatus& bank : known) {
      if (bank.trusted) request.banks.push_back(bank.name);
    }
  }
  std::ranges::sort(request.banks);
  if (request.quorum == 0) request.quorum = request.banks.size();
  check_terms(request);
  Random random = Random::secret();
  const Sweep sweep{.schema = schema, .plan = plan_of(request), .seed = random()};
  if (sweep.plan.honest > 0) fail("honest is for a simulation: in a job, each bank's policy states it");
  request.profile ? profile_offer(sweep) : offer_for(sweep);
  request.plan = entries_of(sweep.plan);
  return {.id = new_id(random), .analyst = std::move(analyst), .request = std::move(request), .sweep = sweep};
}

Offer offer_of(const Job& job) {
  Offer offer = job.request.profile ? profile_offer(job.sweep) : offer_for(job.sweep);
  if (offer.secure_aggregation && job.request.quorum < job.request.banks.size()) allow_for_retries(offer);
  offer.job = job.id;
  offer.analyst = job.analyst;
  if (!job.request.description.empty()) {
    offer.description = job.request.description + (offer.description.empty() ? "" : ": " + offer.description);
  }
  return offer;
}

Quote quote_of(const Job& job, const std::vector<BankStatus>& known) {
  const Offer offer = offer_of(job);
  const Plan& plan = job.sweep.plan;
  Quote quote{.runs = static_cast<std::uint32_t>(run_count(plan)), .quorum = job.request.quorum};
  for (const RunLimit& run : offer.runs) {
    if (run.run < kRetryRuns && to_rho(run.most[std::to_underlying(Fold::train)]) == Rho{}) ++quote.derived;
  }
  for (std::size_t fold = 0; fold < quote.folds.size(); ++fold)
    quote.folds[fold] = *cost_of(offer, fold, delta_of(plan));
  for (const std::string& name : job.request.banks) {
    const auto bank = std::ranges::find(known, name, &BankStatus::name);
    quote.banks.push_back(bank == known.end() ? BankQuote{.bank = name, .problem = "it has never joined"}
                                              : quote_for(offer, *bank));
  }
  return quote;
}

}  // namespace hanse
