#include <rapidcheck.h>

#include <thread>

#include "common/base/settings_file.hpp"
#include "participant/queries/sums.hpp"
#include "tests/unit/ledger/bank.hpp"

namespace hanse::testing {
namespace {

using GateTest = Bank;

TEST_F(GateTest, AnswersAreTheExactSumPlusLaplaceNoiseOfTheChargedScale) {
  rows = 0;
  create();
  admit(offer("job", 4));
  std::vector<Query> batch;
  batch.reserve(4000);
  for (std::uint32_t sequence = 0; sequence < 4000; ++sequence) batch.push_back(query(sequence, 0.001));
  double squares = 0;
  for (const Answer& answer : gate->answer("job", batch).answers) {
    ASSERT_EQ(answer.values.size(), shape_of(batch[0]).size);
    squares += std::pow(static_cast<double>(answer.values[0]), 2);
  }
  // Laplace noise of scale b has variance 2b², and this estimate a relative error of √(5/4000) = 0.035.
  const double scale = static_cast<double>(shape_of(batch[0]).sensitivity.steps) / 0.001;
  EXPECT_NEAR(squares / 4000 / (2 * scale * scale), 1, 0.25);
  EXPECT_EQ(spent(), 4);
}

TEST_F(GateTest, ARepeatedQueryGetsTheSameAnswerFreeEvenAfterARestartAndTheJobsEnd) {
  create();
  admit(offer("job", 1));
  const Answer first = ask("job", query(0, 0.25)).answers[0];
  restart();
  admit(offer("job", 1));
  const Release mixed = gate->answer("job", std::vector{query(1, 0.25), query(0, 0.25)});
  EXPECT_NE(mixed.answers[0], first);
  EXPECT_EQ(mixed.answers[1], first);
  gate->finish("job", {"finished"});
  EXPECT_EQ(ask("job", query(0, 0.25)).answers[0], first);
  EXPECT_THAT([&] { ask("job", query(2, 0.25)); }, fails_with<Refusal>("ended"));
  EXPECT_EQ(spent(), 0.5);
}

TEST_F(GateTest, ABatchWithOneBadQueryIsRefusedWholeAndCostsNothing) {
  create();
  admit(offer("job", 1));
  ask("job", query(0, 0.25));
  Query other_run = query(2, 0.1);
  other_run.run = 9;
  for (const auto& [bad, reason] :
       std::vector<std::pair<Query, std::string>>{{query(0, 0.1), "other content"},
                                                  {query(1, 0.1), "twice"},
                                                  {query(2, 0.7), "run's limit"},
                                                  {query(2, 0.1, Fold::test), "run's limit"},
                                                  {query(2, Epsilon{1}), "least charge"},
                                                  {query(2, -1), "least charge"},
                                                  {query(2, Rho{1'000'000}), "Laplace noise only"},
                                                  {other_run, "not in the job's offer"}}) {
    const std::vector batch{query(1, 0.1), bad};
    EXPECT_THAT([&] { gate->answer("job", batch); }, fails_with<Refusal>(reason));
  }
  EXPECT_THAT([&] { ask("other", query(0, 0.1)); }, fails_with<Refusal>("never offered"));
  EXPECT_EQ(spent(), 0.25);
  EXPECT_EQ(examine().log.account().find("job")->answers.size(), 1);
}

TEST_F(GateTest, AnOfferOutsideThePolicyIsRefusedWithItsReason) {
  settings.policy.job_limit = units(2);
  settings.policy.queries = {query(0, 1).kind()};
  create();
  admit(offer("taken", 1));
  const auto reason = [&](auto change) {
    Offer changed = offer("job", 1);
    change(changed);
    return gate->admit(changed).reason;
  };
  EXPECT_THAT(reason([](Offer& o) { o.runs = {{0, {units(1.5)}}, {1, {units(1.5)}}}; }),
              HasSubstr("limit for one job"));
  EXPECT_THAT(reason([](Offer& o) { o.runs.push_back(o.runs[0]); }), HasSubstr("two limits"));
  EXPECT_THAT(reason([](Offer& o) { o.runs.push_back({1, {units(-1)}}); }), HasSubstr("out of range"));
  EXPECT_THAT(reason([](Offer& o) { o.kinds = {QueryKind::local_fit}; }), HasSubstr("does not allow local_fit"));
  EXPECT_THAT(reason([](Offer& o) { o.schema_hash = "other"; }), HasSubstr("schema"));
  EXPECT_THAT(reason([](Offer& o) { o.job = "../job"; }), HasSubstr("letters, digits"));
  EXPECT_THAT(reason([](Offer& o) { o.job = "taken", o.description = "Other"; }), HasSubstr("another job"));
  EXPECT_EQ(gate->balance().reserved, 1);
}

TEST_F(GateTest, AJobWhoseTextIsNotUtf8StillResumes) {
  create();
  Offer job = offer("job", 1);
  job.description = "caf\xe9\n\"";
  admit(job);
  restart();
  admit(job);
}

TEST_F(GateTest, ReservedBudgetIsKeptFromOtherJobsUntilTheJobEnds) {
  create();
  admit(offer("first", 3));
  restart();
  EXPECT_THAT(gate->admit(offer("second", 2)).reason, HasSubstr("has 1 left"));
  ask("first", query(0, 1));
  gate->finish("first", {"cancelled"});
  admit(offer("second", 2));
  EXPECT_EQ(gate->balance().left, 1);
}

TEST_F(GateTest, ALoweredBudgetBindsAJobThatIsAlreadyOpen) {
  create();
  admit(offer("job", 3));
  settings.policy.budget = units(1);
  restart();
  EXPECT_THAT([&] { ask("job", query(0, 2)); }, fails_with<Refusal>("past the bank's budget"));
}

TEST_F(GateTest, AZcdpLedgerAddsRhoAndChargesLaplaceHalfEpsilonSquared) {
  settings.policy = {.budget = units(1), .delta = 1e-6, .job_limit = units(1)};  // ρ = 0.024356
  create();
  admit(offer("laplace", 0.2));
  ask("laplace", query(0, 0.1));
  gate->finish("laplace", {"finished"});
  const auto rho = [](double value) { return Rho{std::llround(value * Rho::kUnitsInOne)}; };
  EXPECT_EQ(gate->admit(offer("dear", {rho(0.024357 - 0.005)})).verdict, Verdict::refused);
  admit(offer("gaussian", {rho(0.024355 - 0.005)}));
  ask("gaussian", query(0, rho(0.024355 - 0.005)));
  restart();
  EXPECT_NEAR(spent(), 1, 1e-4);
}

TEST_F(GateTest, AZcdpLedgersLimitForOneJobTakesALaplaceJobAtItsOwnEpsilon) {
  settings.policy = {.budget = units(20), .delta = 1e-8, .job_limit = units(1)};
  create();
  admit(offer("within", 1));
  EXPECT_THAT(gate->admit(offer("past", 1.01)).reason, HasSubstr("limit for one job"));
}

TEST_F(GateTest, FoldsShareTheBudgetAcrossRestartsButNotAcrossARefreshWithNoId) {
  create();
  spend("a", 1);
  restart();
  spend("b", 1, Fold::test);
  EXPECT_EQ(spent(), 1);
  stamp = "tuesday";  // The same rows: what the budget shows must follow the refresh, and not its content.
  load();
  spend("c", 1, Fold::test);
  EXPECT_EQ(spent(), 2);
  ++rows;  // An edit that the stamp missed.
  restart();
  spend("d", 1);
  EXPECT_EQ(spent(), 3);
}

TEST_F(GateTest, WithNoIdEachSnapshotDrawsItsOwnLotsAndARestartKeepsThem) {
  const auto tokens = [&](const Bytes& key = "secret") {
    return snapshot({.key = key}).silo->fold(Fold::train).tokens;
  };
  const auto in_common = [](const auto& some, const auto& others) {
    return std::ranges::count_if(some, [&](std::uint32_t token) { return std::ranges::contains(others, token); });
  };
  const auto monday = tokens();
  EXPECT_EQ(tokens(), monday);
  EXPECT_EQ(in_common(tokens("another"), monday), 0);
  ++rows;
  EXPECT_EQ(in_common(tokens(), monday), 0);
  --rows;
  stamp = "tuesday";
  EXPECT_EQ(in_common(tokens(), monday), 0);

  schema.id = "id";
  const auto by_id = tokens();
  ++rows;
  stamp = "wednesday";
  EXPECT_EQ(in_common(tokens(), by_id), std::ssize(by_id));
}

TEST_F(GateTest, FoldsShareTheBudgetAcrossRefreshesWhileTheIdColumnStays) {
  schema.id = "id";
  create();
  spend("a", 1);
  ++rows;
  load();
  spend("b", 1, Fold::test);
  EXPECT_EQ(spent(), 1);
  unit_columns = "other_id";
  load();
  spend("c", 1, Fold::test);
  EXPECT_EQ(spent(), 2);
  schema.id = "reference";
  load();
  spend("d", 1);
  EXPECT_EQ(spent(), 3);
  schema.customer = "customer";
  EXPECT_THAT([&] { load(); }, fails_with("protects each row for life"));
}

TEST_F(GateTest, TheOperatorIsToldWhichColumnMustKeepItsSpelling) {
  EXPECT_THAT(duty_for_ids(schema), HasSubstr("costs add after each refresh"));
  schema.id = "reference";
  EXPECT_THAT(duty_for_ids(schema), HasSubstr("a row's 'reference'"));
  schema.customer = "holder";
  EXPECT_THAT(duty_for_ids(schema), HasSubstr("a customer's 'holder'"));
}

TEST_F(GateTest, AJobKeepsItsSnapshotThroughARefreshAndOnlyReplaysAfterARestart) {
  settings.policy.budget = units(1000);
  rows = 0;
  create();
  admit(offer("old", 500));
  rows = 20'000;
  load();
  admit(offer("new", 400));
  const auto largest = [](const Release& release) {
    return std::ranges::max(release.answers[0].values, {}, [](std::int64_t value) { return std::abs(value); });
  };
  const Release old = ask("old", query(0, 400));
  EXPECT_LT(std::abs(largest(old)) * 100, std::abs(largest(ask("new", query(0, 400)))));
  restart();
  admit(offer("old", 500));
  EXPECT_EQ(ask("old", query(0, 400)).answers, old.answers);
  EXPECT_THAT([&] { ask("old", query(1, 1)); }, fails_with<Refusal>("refreshed data"));
  EXPECT_EQ(gate->balance().left, 200);
}

TEST_F(GateTest, TheOperatorDecidesWhileTheGateIsOpen) {
  settings.policy.approval = true;
  create();
  for (const char* job : {"good", "bad"}) EXPECT_EQ(gate->admit(offer(job, 1)).verdict, Verdict::awaiting_approval);
  EXPECT_THAT([&] { ask("good", query(0, 0.5)); }, fails_with<Refusal>("pending"));
  approve_job(settings, "good");
  reject_job(settings, "bad");
  EXPECT_EQ(ledger_status(settings).jobs[0].state, "approved");
  EXPECT_THAT([&] { approve_job(settings, "bad"); }, fails_with("is rejected"));
  EXPECT_THAT([&] { approve_job(settings, "unseen"); }, fails_with("no job named"));
  EXPECT_EQ(gate->admit(offer("good", 2)).verdict, Verdict::refused);
  EXPECT_THAT(gate->admit(offer("bad", 1)).reason, HasSubstr("rejected"));
  admit(offer("good", 1));
  ask("good", query(0, 0.5));
  reject_job(settings, "good");
  EXPECT_THAT([&] { ask("good", query(1, 0.5)); }, fails_with<Refusal>("by the operator"));
  EXPECT_EQ(gate->balance().left, 3.5);
}

TEST_F(GateTest, ThreadsThatAskTheSameQueryGetOneAnswer) {
  create();
  admit(offer("job", 4));
  std::vector<Answer> answers(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(answers.size());
    for (Answer& answer : answers) threads.emplace_back([&] { answer = ask("job", query(0, 1)).answers[0]; });
  }
  EXPECT_THAT(answers, ::testing::Each(answers[0]));
  EXPECT_EQ(spent(), 1);
}

TEST_F(GateTest, ASeedFixesASimulationsAnswersHoweverTheyAreBatched) {
  settings.policy.budget = units(5 * kMostEpsilon);
  const auto shared = snapshot({.key = "folds"}).silo;
  const auto answers = [&](const char* folder, std::optional<std::string> seed, bool together) {
    settings.folder = scratch / folder;
    gate = Gate::for_simulation(settings, shared, std::move(seed));
    admit(offer("job", 1));
    if (together) return gate->answer("job", std::vector{query(0, 0.1), query(1, 0.1)}).answers;
    const Answer second = ask("job", query(1, 0.1)).answers[0];
    return std::vector{ask("job", query(0, 0.1)).answers[0], second};
  };
  const auto seeded = answers("a", "7", true);
  EXPECT_NE(seeded[0], seeded[1]);
  EXPECT_EQ(answers("b", "7", false), seeded);
  EXPECT_NE(answers("c", "8", true), seeded);
  EXPECT_NE(answers("d", std::nullopt, true), answers("e", std::nullopt, true));
  EXPECT_THAT([&] { restart(); }, fails_with("a simulation's ledger"));
}

TEST_F(GateTest, AnAdmittedJobIsNeverStrandedAndSpendingNeverPassesTheBudget) {
  int trial = 0;
  EXPECT_TRUE(rc::check([&] {
    settings.folder = scratch / std::to_string(++trial);
    create();
    std::map<std::string, std::array<int, 2>> left;  // In eighths, for the train and test folds.
    std::map<std::string, std::string> stamps;
    std::map<std::string, std::array<int, 2>> by_stamp;
    for (std::uint32_t step = 0; step < 12; ++step) {
      const std::string job = "job" + std::to_string(*rc::gen::inRange(0, 4));
      const std::array<int, 2> most{*rc::gen::element(1, 7, 14), *rc::gen::element(0, 7, 14)};
      const int fold = *rc::gen::element(0, 1);
      if (*rc::gen::element(true, false, false)) stamp += "+", load();
      if (!left.contains(job)) {
        if (gate->admit(offer(job, most[0] / 8.0, most[1] / 8.0)).verdict != Verdict::accepted) continue;
        left[job] = most;
        stamps[job] = stamp;
      } else if (const int eighths = std::min(left[job][fold], most[0]); eighths > 0) {
        ask(job, query(step, eighths / 8.0, fold == 0 ? Fold::train : Fold::test));
        left[job][fold] -= eighths;
        by_stamp[stamps[job]][fold] += eighths;
      }
    }
    int expected = 0;
    for (const auto& [name, folds] : by_stamp) expected += std::ranges::max(folds);
    RC_ASSERT(expected <= 32);
    RC_ASSERT(ledger_status(settings).balance.spent == expected / 8.0);
  }));
}

TEST(PolicyTest, ItIsReadStrictlyAndHasNoDefaultBudget) {
  const auto read = [](const char* text) { return read_policy(Settings::parse(text, "bank.toml")); };
  const Policy policy = read("budget = 8\ndelta = 1e-8\njob_limit = 0.5\nqueries = ['moments']\napproval = true");
  EXPECT_EQ(std::tuple(policy.budget.value(), policy.delta, policy.job_limit->value(), policy.approval),
            std::tuple(8, 1e-8, 0.5, true));
  EXPECT_EQ(policy.queries, std::vector{QueryKind::moments});
  for (const char* text : {"", "budget = 0", "budget = nan", "budget = inf", "budget = 'all'"}) {
    EXPECT_THAT([&] { read(text); }, fails_with("budget"));
  }
  EXPECT_THAT([&] { read("budget = 1\ndelta = 0.5"); }, fails_with("delta"));
  EXPECT_THAT([&] { read("budget = 1\nqueries = ['rows']"); }, fails_with("moments|gradient"));
}

}  // namespace
}  // namespace hanse::testing
