#include <sys/resource.h>

#include <csignal>

#include "tests/unit/ledger/bank.hpp"

namespace hanse::testing {
namespace {

namespace fs = std::filesystem;

class LedgerTest : public Bank {
 protected:
  void SetUp() override { settings.anchor = scratch / "anchor"; }

  void back_up() { fs::copy(settings.folder, scratch / "backup", fs::copy_options::recursive); }
  void copy_back() {
    gate.reset();
    fs::remove_all(settings.folder);
    fs::copy(scratch / "backup", settings.folder, fs::copy_options::recursive);
  }
};

/// The kernel cuts a write short at this size, as a full disk does.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &former_);
    const rlimit limit{bytes, former_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &former_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit former_{};
};

TEST_F(LedgerTest, AMissingLedgerStopsTheGateAndIsNotMadeAgain) {
  create();
  EXPECT_EQ(fs::status(settings.folder / "ledger.key").permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_THAT([&] { create(); }, fails_with("has a ledger already"));
  fs::resize_file(log(), 0);
  EXPECT_THAT([&] { restart(); }, fails_with("is damaged"));
  fs::remove_all(settings.folder);
  EXPECT_THAT([&] { restart(); }, fails_with("there is no ledger"));
  EXPECT_THAT([&] { create(); }, fails_with("has a ledger already"));
}

TEST_F(LedgerTest, TwoGatesShareNeitherALedgerNorAnAnchor) {
  create();
  EXPECT_THAT([&] { Gate second(settings); }, fails_with("in use by another process"));
  back_up();
  settings.folder = scratch / "backup";
  EXPECT_THAT([&] { Gate second(settings); }, fails_with("anchor"));
}

TEST_F(LedgerTest, AnotherBankKeyOrDeltaIsRefused) {
  create();
  settings.policy.delta = 1e-8;
  EXPECT_THAT([&] { restart(); }, fails_with("for life"));
  settings.policy.delta = 0;
  write_file(settings.folder / "ledger.key", "hanse ledger key 1\n00", {.replace = true});
  EXPECT_THAT([&] { restart(); }, fails_with("not this ledger's key"));
  settings.keyring = std::make_shared<Keyring>(authority.throwaway({"beta"}));
  EXPECT_THAT([&] { restart(); }, fails_with("ledger of the bank alpha"));
}

TEST_F(LedgerTest, ALogSwappedUnderAnOpenGateStopsAnswers) {
  create();
  admit(offer("job", 1));
  write_file(log(), read_file(log()), {.replace = true});
  EXPECT_THAT([&] { ask("job", query(0, 1)); }, fails_with("changed while in use"));
}

TEST_F(LedgerTest, AFullDiskStopsAnswersAndLosesNothing) {
  create();
  admit(offer("job", 2));
  const Release before = ask("job", query(0, 1));
  const std::string text = read_file(log());
  {
    const FileSizeLimit limit(text.size() + 100);
    EXPECT_THAT([&] { ask("job", query(1, 1)); }, fails_with("No answer leaves"));
    EXPECT_EQ(ask("job", query(0, 1)).answers, before.answers);
  }
  EXPECT_EQ(read_file(log()), text);
  ask("job", query(1, 1));
  restart();
  EXPECT_EQ(spent(), 2);
}

TEST_F(LedgerTest, AWriteTornAtAnyByteIsDroppedAndEarlierAnswersStay) {
  settings.anchor.clear();
  create();
  admit(offer("job", 3));
  const Release first = ask("job", query(0, 1));
  const std::size_t sealed = fs::file_size(log());
  ask("job", query(1, 1));
  const std::string whole = read_file(log());
  for (std::size_t missing = 1; missing < whole.size() - sealed; missing += missing < 4 ? 1 : 37) {
    gate.reset();
    write_file(log(), whole.substr(0, whole.size() - missing), {.replace = true, .durable = false});
    restart();
    EXPECT_EQ(spent(), missing == 1 ? 2 : 1);  // With only its line break lost, the write is whole.
    EXPECT_EQ(ask("job", query(0, 1)).answers, first.answers);
    ask("job", query(2, 1));
    EXPECT_NO_THROW(examine());
  }
}

TEST_F(LedgerTest, ASentAnswerCannotPassForATornWrite) {
  create();
  admit(offer("job", 1));
  ask("job", query(0, 1));
  const auto size = fs::file_size(log()) - 20;
  fs::resize_file(log(), size);
  EXPECT_THAT([&] { restart(); }, fails_with("the anchor"));
  EXPECT_EQ(fs::file_size(log()), size);
}

TEST_F(LedgerTest, AMissingAnchorStopsTheGateButOneCanBeAdded) {
  create();
  fs::remove(settings.anchor);
  EXPECT_THAT([&] { restart(); }, fails_with("is missing"));
  settings.anchor.clear();
  restart();
  settings.anchor = scratch / "new-anchor";
  restart();
  EXPECT_TRUE(exists(settings.anchor));
}

TEST_F(LedgerTest, ARestoreChargesAllThatTheAnchorSawSpentOrReserved) {
  create();
  spend("a", 1);
  admit(offer("open", 0.5));
  back_up();
  gate->finish("open", {"cancelled"});
  admit(offer("b", 2));
  const Receipt lost = ask("b", query(0, 0.5)).receipt;
  copy_back();
  EXPECT_THAT([&] { restart(); }, fails_with("hanse participant restore"));
  EXPECT_EQ(restore_ledger(settings, "disk failure").spent, 3);
  EXPECT_THAT([&] { restore_ledger(settings, "again"); }, fails_with("nothing to restore"));
  restart();
  gate->witness(countersign(lost, coordinator));
  EXPECT_THAT([&] { ask("open", query(0, 0.5)); }, fails_with<Refusal>("restored"));
  spend("c", 1, Fold::test);
  EXPECT_EQ(spent(), 4);
  const auto findings = audit::examine({.log = log(), .receipts = {scratch.write("held", encode(lost))}});
  EXPECT_THAT(to_text(findings), HasSubstr("restored from a backup"));
}

TEST_F(LedgerTest, ALedgerBehindAReceiptStaysShutAndItsRestoreCostsTheWholeBudget) {
  settings.anchor = settings.folder / "anchor";  // So that it goes back in time with the log.
  create();
  admit(offer("job", 2));
  back_up();
  const Receipt receipt = ask("job", query(0, 1)).receipt;
  copy_back();
  restart();
  EXPECT_THAT([&] { gate->witness(receipt); }, fails_with<LedgerBehind>("a receipt that this bank signed"));
  EXPECT_THAT([&] { ask("job", query(0, 1)); }, fails_with("a receipt that this bank signed"));
  EXPECT_THAT([&] { restart(); }, fails_with("a receipt that this bank signed"));
  EXPECT_EQ(restore_ledger(settings, "snapshot rolled back").left, 0);
  restart();
  EXPECT_EQ(spent(), 4);
}

TEST_F(LedgerTest, AReceiptThatTheBankDidNotSignShutsNothing) {
  create();
  Receipt made_up = gate->receipt();
  made_up.entries += 100;
  EXPECT_THROW(gate->witness(countersign(made_up, coordinator)), Refusal);
  const Credentials namesake = Authority::create("consortium").throwaway({"alpha"});
  made_up.by_bank = {to_pem(namesake.chain), namesake.key.sign(statement(made_up, Role::bank))};
  EXPECT_THROW(gate->witness(made_up), Refusal);
  spend("job", 1);
}

TEST_F(LedgerTest, TheBudgetRisesOnlyByTheOperatorsLoggedAct) {
  create();
  spend("a", 4);
  settings.policy.budget = units(6);
  EXPECT_THAT([&] { raise_budget(settings, "board decision"); }, fails_with("in use"));
  EXPECT_THAT([&] { restart(); }, fails_with("raise-budget"));
  EXPECT_EQ(raise_budget(settings, "board decision").left, 2);
  restart();
  spend("b", 2);
  EXPECT_THAT(audit::statement_page({.log = log()}), HasSubstr("board decision"));
}

TEST_F(LedgerTest, ACoordinatorCannotFillTheDiskForFree) {
  create();
  const std::string padding(1900, 'x');
  for (int attempt = 0; attempt < 2000; ++attempt) gate->admit(offer(std::to_string(attempt) + padding, 1));
  EXPECT_LT(fs::file_size(log()), 600'000);  // Two days' allowance, should the test span midnight.

  Offer free = offer("", 0);
  for (std::uint32_t run = 1; run < 10'000; ++run) free.runs.push_back({run});
  Admission last{Verdict::accepted};
  for (int attempt = 0; attempt < 24 && last.verdict == Verdict::accepted; ++attempt) {
    free.job = "free" + std::to_string(attempt);
    last = gate->admit(free);
  }
  EXPECT_THAT(last.reason, HasSubstr("no more jobs"));
}

}  // namespace
}  // namespace hanse::testing
