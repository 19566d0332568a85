// Secure aggregation at real gates, with real ledgers and certificates, and in a sweep over them.
#include <numeric>

#include "common/base/settings_file.hpp"
#include "common/crypto/agreement.hpp"
#include "coordinator/aggregation.hpp"
#include "coordinator/rounds.hpp"
#include "tests/support/tables.hpp"
#include "tests/unit/ledger/bank.hpp"

namespace hanse::testing {
namespace {

constexpr std::size_t kRows = 300;

/// Four banks that pin each other. The first assumes three honest, and the others four.
class MaskingBanks : public ::testing::Test, public Consortium {
 protected:
  MaskingBanks() {
    Peers peers{.honest = 4};
    for (const char* name : {"a", "b", "c", "d"}) {
      const Credentials own = authority_.throwaway({name});
      peers.banks.push_back(pin_of(name, own.chain.front()));
      settings_.push_back({.folder = scratch_ / name, .keyring = std::make_shared<Keyring>(own)});
    }
    for (LedgerSettings& settings : settings_) {
      settings.policy = {.budget = {10'000 * Epsilon::kUnitsInOne}, .delta = 1e-8, .peers = peers};
    }
    settings_[0].policy.peers.honest = 3;
    for (std::size_t bank = 0; bank < gates_.size(); ++bank) {
      create_ledger(settings_[bank], Unit::row, {.validation = 0, .test = 0});
      restart(bank);
      pledges_.push_back(gates_[bank]->admit(offer("job")).pledge.value());
    }
    masking_ = masking_for(pledges_, 0);
  }

  void restart(std::size_t bank) {
    gates_[bank].reset();
    gates_[bank] = std::make_unique<Gate>(settings_[bank]);
    Table table = small_table(kRows);
    gates_[bank]->load(take_snapshot(small_schema(), std::move(table), gates_[bank]->fold_rule(), {"monday"}));
  }

  static Offer offer(const std::string& job, bool secure = true) {
    const Rho most{1000 * Rho::kUnitsInOne};
    Offer offer{job, "ada", "", small_schema().hash(), Policy::every_query_kind(), {}, secure};
    for (std::uint32_t run = 0; run < 3; ++run) offer.runs.push_back({run, {most, most, most}});
    return offer;
  }

  /// Its noise is far under one row.
  static Query count(std::uint32_t sequence) { return count_query(0, sequence, Rho{200 * Rho::kUnitsInOne}); }

  Answer answer(std::size_t bank, const Query& query, const std::optional<Masking>& masking) {
    return gates_[bank]->answer("job", {&query, 1}, masking).answers[0];
  }

  /// The rows that the first banks' answers add up to, each under its own masking.
  double rows_in(const Query& query, const std::vector<Masking>& maskings) {
    std::vector<BankAnswers> answers;
    answers.reserve(maskings.size());
    for (const Masking& masking : maskings) answers.push_back({"", {answer(answers.size(), query, masking)}});
    const auto sum = add_up(answers)[0].values;
    return (static_cast<double>(sum[0]) + static_cast<double>(sum[2])) * shape_of(query).step;
  }

  void expect_refusal(const Masking& masking, const std::string& reason, const Query& query = count(0)) {
    const double spent = gates_[0]->balance().spent;
    EXPECT_THAT([&] { answer(0, query, masking); }, fails_with<Refusal>(reason));
    EXPECT_EQ(gates_[0]->balance().spent, spent);
  }

  std::vector<BankAnswers> answers_to(std::span<const Query> batch, const std::optional<Masking>& masking) {
    std::vector<BankAnswers> answers;
    answers.reserve(gates_.size());
    for (const auto& gate : gates_)
      answers.push_back({gate->receipt().bank, gate->answer("job", batch, masking).answers});
    return answers;
  }
  std::vector<BankAnswers> ask(std::span<const Query> batch) override { return answers_to(batch, {}); }
  std::vector<MaskedSum> ask_masked(std::span<const Query> batch) override {
    std::vector<MaskedSum> sums;
    for (Answer& sum : add_up(answers_to(batch, masking_)))
      sums.push_back({sum, {"a", "b", "c", "d"}, masking_.honest});
    return sums;
  }

  Scratch scratch_;
  Authority authority_ = Authority::create("consortium");
  std::vector<LedgerSettings> settings_;
  std::array<std::unique_ptr<Gate>, 4> gates_;
  std::vector<Pledge> pledges_;
  Masking masking_;
};

/// 4,112 cells, none of which holds a row.
Query empty_cells(std::uint32_t run, Cost cost) {
  Axis axis{.input = 0};
  for (int edge = 0; edge < 255; ++edge) axis.edges.push_back(static_cast<float>(edge));
  return {.run = run, .cost = cost, .selection = {.weights = {0, 0}}, .body = Histogram{.axes = std::vector(8, axis)}};
}

double mean_square(const std::vector<double>& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / static_cast<double>(values.size());
}

TEST(Agreement, GivesTheSecretOfRfc7748AndRefusesAKeyOfSmallOrder) {
  const AgreementKey alice(from_hex("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a"));
  EXPECT_EQ(to_hex(alice.public_key()), "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a");
  EXPECT_EQ(to_hex(alice.agree(from_hex("de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f"))),
            "4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742");
  EXPECT_THROW(alice.agree(Bytes(32, '\0')), Error);
  EXPECT_THROW(alice.agree("short"), Error);
}

TEST_F(MaskingBanks, MasksCancelOverTheWholeRosterOnly) {
  EXPECT_EQ(masking_.honest, 3);
  EXPECT_NEAR(rows_in(count(0), std::vector(4, masking_)), 4 * kRows, 1);
  for (const std::size_t part : {1, 2, 3}) EXPECT_GT(std::abs(rows_in(count(0), std::vector(part, masking_))), 1e5);
}

TEST_F(MaskingBanks, MasksBindTheQueryTheRosterTheAttemptAndTheShares) {
  std::vector<Masking> others(2, masking_);
  ++others[0].attempt;
  --others[1].honest;
  std::uint32_t sequence = 0;
  for (const Masking& other : others) {
    EXPECT_GT(std::abs(rows_in(count(++sequence), {masking_, masking_, masking_, other})), 1e5);
  }
  // If a pair's mask did not depend on the roster, masks in smaller rosters would add up to that in a larger one.
  const auto pair_mask = [&](const Masking& masking, std::string_view query) {
    std::array<std::int64_t, 1> value{};
    MaskKeys(scratch_ / "a/masks", settings_[0].keyring, settings_[0].policy.peers)
        .masks("job", masking)
        .apply(query, value);
    return static_cast<std::uint64_t>(value[0]);
  };
  const auto with = [&](std::initializer_list<int> banks) {
    Masking masking{.honest = 1};
    for (const int bank : banks) masking.roster.push_back(masking_.roster[bank]);
    return masking;
  };
  EXPECT_EQ(pair_mask(with({0, 1}), "one"), pair_mask(with({0, 1}), "one"));
  EXPECT_NE(pair_mask(with({0, 1}), "one"), pair_mask(with({0, 1}), "two"));
  EXPECT_NE(pair_mask(with({0, 1, 2}), "one"), pair_mask(with({0, 1}), "one") + pair_mask(with({0, 2}), "one"));
}

TEST_F(MaskingBanks, StayMaskedWhereAPinnedBankSignsAnothersKey) {
  Masking masking{.roster = {masking_.roster.begin(), masking_.roster.begin() + 3}, .honest = 2};
  MaskKey& copy = masking.roster[2];
  copy.key = masking.roster[0].key;
  copy.signature = settings_[2].keyring->current()->key.sign(copy.statement("job"));
  const auto sent = answer(1, count(0), masking).values;
  EXPECT_GT(std::abs(static_cast<double>(sent[0]) * shape_of(count(0)).step), 1e5);
}

TEST_F(MaskingBanks, TheLogHoldsWhatWasSentAndEachBitOfThatIsACoin) {
  const Answer sent = answer(1, empty_cells(0, to_epsilon(1)), masking_);
  std::array<int, 64> ones{};
  for (const std::int64_t value : sent.values) {
    for (std::size_t bit = 0; bit < ones.size(); ++bit) ones[bit] += static_cast<int>(value >> bit & 1);
  }
  for (const int count : ones) EXPECT_NEAR(count, 2056, 7 * 32);
  std::vector<Answer> logged;
  const auto findings = audit::examine({.log = settings_[1].folder}, [&](const audit::Entry& entry) {
    if (const auto* answered = std::get_if<audit::Answered>(&entry.event)) logged.push_back(answered->answer);
  });
  EXPECT_EQ(logged, std::vector{sent});
  EXPECT_THAT(audit::to_text(findings), HasSubstr("1 answers were masked"));
}

// The mean square of 4,112 Laplace draws has a relative error of √(5/4112) = 0.035.
TEST_F(MaskingBanks, ALearnerIsToldTheTrueNoiseOfASumAndOfOneDerivedFromIt) {
  const Sweep sweep{small_schema(), {.epsilons = {1, 2}, .secure_aggregation = true}};
  const Allotment allotment = allot(sweep);
  Rounds rounds(sweep, allotment, *this);
  Query own_metrics = empty_cells(1, to_epsilon(1));
  own_metrics.fold = Fold::test;
  const auto estimates = rounds.ask(std::vector{empty_cells(2, to_epsilon(2)), empty_cells(1, to_epsilon(1)),
                                                own_metrics, empty_cells(0, Rho{Rho::kUnitsInOne})});
  const auto whole = [](double epsilon) { return 2 * std::pow(8 / epsilon, 2); };
  const std::array variances{whole(2) * 4 / 3, whole(1) + whole(2) / 3, 4 * whole(1), 8.0 / 2 * 4 / 3};
  for (std::size_t q = 0; q < estimates.size(); ++q) {
    EXPECT_NEAR(estimates[q].variance / variances[q], 1, 1e-5);
    EXPECT_NEAR(mean_square(estimates[q].sum) / variances[q], 1, 0.25);
    EXPECT_EQ(estimates[q].by_bank.size(), q == 2 ? 4 : 0);
  }
  EXPECT_EQ(rounds.spending().size(), 3);
  EXPECT_EQ(rounds.turnout(1).noises, (PerFold<double>{4.0 / 3, 4.0 / 3, 4}));
}

/// What a sweep reports after a masked round on each of these terms.
Aggregation aggregation_after(std::vector<MaskedSum> terms) {
  struct Scripted : Consortium {
    std::vector<BankAnswers> ask(std::span<const Query> /*batch*/) override { return {}; }
    std::vector<MaskedSum> ask_masked(std::span<const Query> /*batch*/) override { return {next}; }
    MaskedSum next;
  } banks;
  const Sweep sweep{.schema = small_schema(), .plan = {.secure_aggregation = true}};
  const Allotment allotment = allot(sweep);
  Rounds rounds(sweep, allotment, banks);
  const Query query = count_query(allotment.runs.front().run, 0, Epsilon{Epsilon::kUnitsInOne});
  for (MaskedSum& round : terms) {
    banks.next = std::move(round);
    rounds.ask({&query, 1});
  }
  return rounds.aggregation().value();
}

TEST(Aggregation, StatesTheTermsOfAFirstRoundThatWasGivenUp) {
  const Aggregation stated =
      aggregation_after({{.banks = {"a", "b"}, .honest = 2, .given_up = {{.banks = 3, .honest = 3}}}});
  EXPECT_EQ(stated.banks, 3);
  EXPECT_EQ(stated.honest, 3);
  EXPECT_EQ(stated.retries, 1);
}

TEST(Aggregation, NeedsMoreHonestBanksOnceTheWariestHasLeft) {
  const MaskedSum first{.banks = {"a", "b", "c", "wary"}, .honest = 2};
  EXPECT_EQ(aggregation_after({first, {.banks = {"a", "b", "c"}, .honest = 3}}).honest, 4);
  EXPECT_EQ(aggregation_after({first, {.banks = {"a", "wary"}, .honest = 1}}).honest, 2);
}

TEST_F(MaskingBanks, AReplayedAttemptGetsTheStoredBytesAndNoQueryIsUnmaskedOrMaskedAgain) {
  const Answer first = answer(0, count(0), masking_);
  const double spent = gates_[0]->balance().spent;
  restart(0);
  EXPECT_EQ(answer(0, count(0), masking_), first);
  EXPECT_THAT([&] { answer(0, count(0), {}); }, fails_with<Refusal>("other content or masks"));
  expect_refusal(masking_for(pledges_, 1), "other content or masks");
  expect_refusal(masking_for(std::span(pledges_).first(3), 0), "other content or masks");
  EXPECT_EQ(gates_[0]->balance().spent, spent);
  answer(0, count(1), {});
  expect_refusal(masking_, "other content or masks", count(1));
}

TEST_F(MaskingBanks, AKeyOutlivesARestartAndNotItsJob) {
  const auto file = scratch_ / "a/masks/job.key";
  EXPECT_EQ(status(file).permissions(), std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
  restart(0);
  EXPECT_NEAR(rows_in(count(0), std::vector(4, masking_)), 4 * kRows, 1);
  EXPECT_NE(gates_[0]->admit(offer("next")).pledge.value().key.key, pledges_[0].key.key);
  gates_[0]->finish("job", {"finished"});
  EXPECT_FALSE(exists(file));
}

TEST_F(MaskingBanks, AForgedOrUnpinnedKeyIsRefusedAtNoCost) {
  answer(0, count(9), masking_);  // Having met the true keys lets no other through.
  const auto with = [&](std::size_t place, const MaskKey& key) {
    Masking masking = masking_;
    masking.roster[place] = key;
    return masking;
  };
  const auto made_up = [&](const std::string& name) {
    MaskKeys keys("", std::make_shared<Keyring>(authority_.throwaway({name})), {});
    keys.create("job");
    return keys.pledge("job")->key;
  };
  MaskKey swapped = masking_.roster[1];
  swapped.key = made_up("b").key;
  MaskKey renamed = masking_.roster[2];
  renamed.bank = "d";
  expect_refusal(with(1, swapped), "b did not sign");
  expect_refusal(with(1, gates_[1]->admit(offer("another")).pledge.value().key), "b did not sign");
  expect_refusal(with(1, made_up("b")), "does not pin the key that the roster gives for b");
  expect_refusal(with(3, made_up("e")), "does not pin the key that the roster gives for e");
  expect_refusal(with(3, renamed), "does not pin the key that the roster gives for d");
  expect_refusal(with(3, masking_.roster[2]), "each bank once");
  expect_refusal(with(0, made_up("a")), "lacks this bank's mask key");
  expect_refusal(with(1, {.bank = "b"}), "no certificate");
}

TEST_F(MaskingBanks, EachAbsentBankCountsAsAnHonestOne) {
  for (const auto& [banks, honest] : {std::pair(4U, 3U), {3, 2}, {2, 1}, {1, 1}}) {
    Masking masking = masking_for(std::span(pledges_).first(banks), 0);
    EXPECT_EQ(masking.honest, honest);
    EXPECT_NEAR(rows_in(count(banks), std::vector(banks, masking)), banks * kRows, 1);
    ++masking.honest;
    expect_refusal(masking, fmt::format("assumes {} honest in a roster of {}", honest, banks));
  }
  expect_refusal({masking_.roster, 0, 0}, "split 0 ways");
  expect_refusal({{}, 0, 1}, "the roster has 0 banks");
}

TEST_F(MaskingBanks, IsOffUnlessThePolicyAndTheOfferAllowItAndNeverCoversALocalFit) {
  expect_refusal(masking_, "never masked", {.cost = to_epsilon(1), .body = LocalFit{.penalty = 1e6}});
  EXPECT_FALSE(gates_[0]->admit(offer("plain", false)).pledge);
  EXPECT_THAT([&] { gates_[0]->answer("plain", std::vector{count(0)}, masking_); },
              fails_with<Refusal>("offer does not allow"));
  settings_[0].policy.peers = read_policy(Settings::parse("budget = 1", "bank.toml")).peers;
  restart(0);
  expect_refusal(masking_, "policy pins 0");
  EXPECT_THAT(gates_[0]->admit(offer("next")).reason, HasSubstr("does not allow secure aggregation"));
}

TEST_F(MaskingBanks, APolicyWithAMistakeNamesIt) {
  const auto read = [](int honest, const std::string& second) {
    const auto text = fmt::format("budget = 1\n[secure_aggregation]\nhonest = {}\nbanks.a = '{}'\n{}", honest,
                                  std::string(64, 'A'), second);
    return read_policy(Settings::parse(text, "bank.toml")).peers;
  };
  const auto pin = [](char digit) { return fmt::format("banks.b = '{}'", std::string(64, digit)); };
  EXPECT_EQ(read(2, pin('1')), (Peers{2, {{"a", std::string(64, 'a')}, {"b", std::string(64, '1')}}}));
  EXPECT_THAT([&] { read(3, pin('1')); }, fails_with("give 1 to 2"));
  EXPECT_THAT([&] { read(2, pin('a')); }, fails_with("same key"));
  EXPECT_THAT([&] { read(2, pin('x')); }, fails_with("not a key's fingerprint"));
  EXPECT_THAT([&] { read(1, ""); }, fails_with("2 to 1000 banks"));
  settings_[2].policy.peers = read(2, pin('1'));
  EXPECT_THAT([&] { restart(2); }, fails_with("add c with its key's fingerprint"));
}

}  // namespace
}  // namespace hanse::testing
