#include "coordinator/federation.hpp"

#include <gmock/gmock.h>

#include "certs/authority.hpp"
#include "common/audit/receipt.hpp"
#include "common/net/exchange.hpp"
#include "common/net/frames.hpp"
#include "coordinator/server.hpp"
#include "tests/support/scratch.hpp"

namespace hanse {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

struct EnoughAsked : std::exception {};

/// The real learner's first batch.
std::vector<Query> first_batch(const Sweep& sweep) {
  struct Listener : Consortium {
    std::vector<Query> heard;
    std::vector<BankAnswers> ask(std::span<const Query> batch) override {
      heard.assign(batch.begin(), batch.end());
      throw EnoughAsked();
    }
  } listener;
  EXPECT_ANY_THROW(run_sweep(sweep, listener, [](const Progress&) {}));
  return listener.heard;
}

/// A coordinator's side over real TLS, with banks that answer as each test tells them to.
class Federations : public ::testing::Test {
 protected:
  using Spoil = void (*)(Answers&, Receipt&);

  void add_bank(const std::string& name, Spoil spoil = [](Answers&, Receipt&) {}) {
    job_.request.banks.push_back(name);
    banks_.emplace_back([this, name, spoil](const std::stop_token& stop) {
      const auto keyring = std::make_shared<Keyring>(authority_.throwaway({name, Role::bank}));
      Network network(keyring);
      const auto link = network.dial({.coordinator = server_.address()});
      const std::stop_callback hang_up(stop, [&] { link->close("the test is over"); });
      try {
        call<Witness>(*link, Join{job_.sweep.schema.hash()}, kDefaultSilence);
        while (const auto request = receive(*link, kDefaultSilence)) {
          const auto* ask = std::get_if<Ask>(&request->message);
          send(*link, ask ? Message(answer(*ask, *keyring->current(), spoil)) : Acceptance{}, request->request);
        }
      } catch (const LinkClosed&) {
        return;
      }
    });
  }

  static Answers answer(const Ask& ask, const Credentials& own, Spoil spoil) {
    Answers answers;
    for (const Bytes& bytes : ask.queries) {
      const Query query = decode_query(bytes);
      answers.answers.push_back({std::vector<std::int64_t>(shape_of(query).size, query.sequence)});
    }
    Receipt receipt{.bank = own.identity.name, .entries = 1, .head = to_hex(sha256("")), .time = moment_now()};
    receipt.by_bank = {to_pem(own.chain), own.key.sign(statement(receipt, Role::bank))};
    spoil(answers, receipt);
    answers.receipt = encode(receipt);
    return answers;
  }

  std::vector<BankAnswers> ask(const std::vector<Query>& batch) {
    Journal journal(folder_.path());
    Federation federation(job_, roster_, journal, {});
    federation.admit([](const auto&) {});
    auto answers = federation.ask(batch);
    missing_ = federation.attendance().missing;
    return answers;
  }

  testing::Scratch folder_;
  Job job_{.id = "job", .request = {.quorum = 1}, .sweep = {.schema = {.columns = {{"amount"}}, .label = "fraud"}}};
  const std::vector<Query> batch_ = first_batch(job_.sweep);
  const Authority authority_ = Authority::create("test");
  const Member member_{std::make_shared<Keyring>(authority_.throwaway({"hub", Role::coordinator}))};
  Roster roster_{{}, member_.keyring, job_.sweep.schema.hash()};
  Server server_{member_, {kLoopbackHost}, [this](Link& link) { roster_.converse(link); }};
  std::vector<std::jthread> banks_;
  std::vector<Absence> missing_;
};

TEST_F(Federations, LeaveOutABankWhoseAnswersHaveTheWrongSize) {
  add_bank("few", [](Answers& answers, Receipt&) { answers.answers.pop_back(); });
  add_bank("good");
  add_bank("long", [](Answers& answers, Receipt&) { answers.answers.back().values.push_back(0); });
  EXPECT_THAT(ask(batch_), ElementsAre(Field(&BankAnswers::bank, "good")));
  const auto left_out = Field(&Absence::reason, HasSubstr("wrong size in round 1"));
  EXPECT_THAT(missing_, ElementsAre(AllOf(Field(&Absence::bank, "few"), left_out), left_out));
}

TEST_F(Federations, TakeNoAnswerWithoutAGenuineReceipt) {
  job_.request.deadline = 2;
  add_bank("forger", [](Answers&, Receipt& receipt) { ++receipt.entries; });
  EXPECT_THAT([&] { ask(batch_); }, ThrowsMessage<Error>(HasSubstr("forger did not answer round 1")));
}

TEST_F(Federations, ReplayARoundAndWhoLeftItWithNoBankConnected) {
  add_bank("few", [](Answers& answers, Receipt&) { answers.answers.clear(); });
  add_bank("good");
  const auto first = ask(batch_);
  banks_.clear();
  const auto replayed = ask(batch_);
  ASSERT_THAT(replayed, ElementsAre(Field(&BankAnswers::bank, "good")));
  EXPECT_EQ(replayed.front().answers, first.front().answers);
  EXPECT_THAT(missing_, ElementsAre(Field(&Absence::bank, "few")));
}

TEST_F(Federations, RefuseToReplayAnswersToOtherQueries) {
  add_bank("good");
  ask(batch_);
  auto other = batch_;
  ++other.front().sequence;
  EXPECT_THAT([&] { ask(other); }, ThrowsMessage<Error>(HasSubstr("round 1 differs from the journal")));
}

TEST_F(Federations, SendABatchThatIsTooLargeForOneRoundInSeveral) {
  add_bank("good");
  const Query wide = batch_.front();
  std::vector<Query> batch(kMostMessageBytes / 8 / sizeof(std::int64_t) / shape_of(wide).size + 2, wide);
  for (std::uint32_t index = 0; index < batch.size(); ++index) batch[index].sequence = index;
  const auto answers = ask(batch).at(0).answers;
  ASSERT_EQ(answers.size(), batch.size());
  for (std::size_t index = 0; index < batch.size(); ++index) ASSERT_EQ(answers[index].values.front(), index);
  Journal journal(folder_.path());
  int rounds = 0;
  while (journal.replay()) ++rounds;
  EXPECT_GE(rounds, 3);  // With the offer.
}

TEST_F(Federations, ABankDialsNothingButACoordinator) {
  const auto keyring_of = [&](const char* name) {
    return std::make_shared<Keyring>(authority_.throwaway({name, Role::bank}));
  };
  const Server impostor({keyring_of("rival")}, {kLoopbackHost}, [](Link& link) { send(link, Witness{}); });
  Network network(keyring_of("north"));
  EXPECT_THAT([&] { call<Witness>(*network.dial({impostor.address()}), Join{}, kDefaultSilence); },
              ThrowsMessage<LinkClosed>(HasSubstr("rival has the role bank, not coordinator")));
}

TEST_F(Federations, AMessageOfManyTlsRecordsArrivesWhole) {
  const Server echo(member_, {kLoopbackHost}, [](Link& link) {
    while (const auto request = receive(link, kDefaultSilence)) send(link, request->message);
  });
  Network network(member_.keyring);
  Bytes large;
  while (large.size() < 8'000'000) large += std::to_string(large.size());
  EXPECT_TRUE(call<Witness>(*network.dial({echo.address()}), Witness{large}, kDefaultSilence).receipt == large);
}

}  // namespace
}  // namespace hanse
