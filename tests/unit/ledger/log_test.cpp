#include <rapidcheck.h>

#include <boost/algorithm/string/replace.hpp>
#include <sstream>

#include "tests/unit/ledger/bank.hpp"

namespace hanse::testing {
namespace {

using namespace audit;
using Lines = std::vector<std::string>;

class LogTest : public Bank {
 protected:
  void SetUp() override {
    create();
    Offer job = offer("job", 1);
    job.description = "<script>alert(1)</script>";
    admit(job);
    gate->answer("job", std::vector{query(0, 0.25), query(1, 0.5)});
    gate->admit(offer("greedy", 100));
    receipt = countersign(gate->finish("job", {"finished", {to_hex(sha256("model"))}}), coordinator);
    gate->witness(receipt);
    std::istringstream text(read_file(log()));
    for (std::string line; std::getline(text, line);) lines.push_back(line);
    while (!lines[answer].contains(R"("type":"answer")")) ++answer;
  }

  static std::string joined(const Lines& parts, const char* end = "\n") {
    std::string text;
    for (const std::string& line : parts) text += line + end;
    return text;
  }

  void verify(const std::string& text, const std::vector<Receipt>& receipts = {}) const {
    std::istringstream stream(text);
    verify_log(stream, coordinator.trust, receipts);
  }
  auto verifying(std::vector<Receipt> receipts = {}) const {
    return [this, receipts = std::move(receipts)] { verify(joined(lines), receipts); };
  }

  /// Links and signs every line afresh, as the holder of a key could.
  void resign(const Credentials& signer) {
    std::string previous(64, '0');
    for (std::size_t index = 0; index < lines.size(); ++index) {
      Entry entry = decode_entry(lines[index]);
      entry.line = index + 1;
      entry.previous = previous;
      if (auto* named = std::get_if<Signer>(&entry.event)) named->chain = to_pem(signer.chain);
      if (auto* seal = std::get_if<Seal>(&entry.event)) {
        seal->signature = to_hex(signer.key.sign(statement({"alpha", index, previous, entry.time}, Role::bank)));
      }
      lines[index] = encode(entry);
      previous = to_hex(sha256(lines[index]));
    }
  }
  void resign() { resign(*settings.keyring->current()); }
  void change_cost(const char* to) {
    boost::replace_first(lines[answer], R"("epsilon":0.25)", std::string(R"("epsilon":)") + to);
  }

  Lines lines;
  std::size_t answer = 0;  // The first answer's index.
  Receipt receipt;
};

TEST_F(LogTest, AnIntactLogVerifiesAndSaysWhatWasNotChecked) {
  const std::string alone = to_text(audit::examine({.log = scratch.write("copy.jsonl", joined(lines, "\r\n"))}));
  EXPECT_THAT(alone, HasSubstr("Spent: epsilon 0.75 of 4"));
  EXPECT_THAT(alone, HasSubstr("Whose certificate"));
  EXPECT_THAT(alone, HasSubstr("no receipts were found"));
  EXPECT_THAT(to_text(examine()),
              HasSubstr("the coordinator signed for it up to line " + std::to_string(lines.size())));
  EXPECT_THAT(audit::examine({log(),
                              settings.folder / kAuthorityName,
                              scratch.write("list", authority.revoke({})),
                              {scratch.write("held", encode(receipt))}})
                  .unchecked,
              ::testing::IsEmpty());
  EXPECT_THAT([&] { audit::examine({.log = log(), .receipts = {scratch.write("none", "")}}); },
              fails_with("hold none"));
}

TEST_F(LogTest, AChangedEntryIsDetected) {
  change_cost("0.05");
  EXPECT_THAT(verifying(), fails_with(fmt::format("line {}: it follows a line with hash", answer + 2)));
}

TEST_F(LogTest, AnyDroppedLineIsDetectedWithoutReceiptsEvenTheLast) {
  for (std::size_t index = 0; index < lines.size(); ++index) {
    Lines fewer = lines;
    fewer.erase(fewer.begin() + index);
    EXPECT_THROW(verify(joined(fewer)), Error) << index;
  }
}

TEST_F(LogTest, ReorderedEntriesAreDetected) {
  std::swap(lines[answer], lines[answer + 1]);
  EXPECT_THAT(verifying(), fails_with("dropped, added or moved"));
}

TEST_F(LogTest, AnAppendedEntryIsDetected) {
  lines.push_back(encode(Entry{lines.size() + 1, moment_now(), to_hex(sha256(lines.back())), BudgetRaised{units(9)}}));
  EXPECT_THAT(verifying(), fails_with("no signature covers"));
}

TEST_F(LogTest, AFieldAddedToTheLastSealIsDetected) {
  lines.back().insert(1, R"("note":"approved",)");
  EXPECT_THAT(verifying(), fails_with("the seal was changed"));
}

TEST_F(LogTest, ACutOffTailIsDetectedByAReceipt) {
  lines.resize(lines.size() - 2);
  EXPECT_NO_THROW(verifying()());
  EXPECT_THAT(verifying({receipt}), fails_with("its tail was cut off"));
  write_file(log(), joined(lines), {.replace = true});
  EXPECT_THAT([&] { examine(); }, fails_with("its tail was cut off"));
}

TEST_F(LogTest, ALogThatTheBankRewroteIsDetectedByAReceipt) {
  change_cost("0.05");
  resign();
  EXPECT_NO_THROW(verifying()());
  EXPECT_THAT(verifying({receipt}), fails_with("was rewritten"));
}

TEST_F(LogTest, ALogSignedByAnyoneElseIsDetected) {
  resign(Authority::create("consortium").throwaway({"alpha"}));
  EXPECT_THAT(verifying(), fails_with("foreign"));
  resign(authority.throwaway({"beta"}));
  EXPECT_THAT(verifying(), fails_with("made by the bank beta"));
}

TEST_F(LogTest, SignedSpendingPastARunsLimitIsDetected) {
  change_cost("0.75");
  resign();
  EXPECT_THAT(verifying(), fails_with("run's limit"));
}

TEST_F(LogTest, SignedSpendingPastTheBudgetIsDetected) {
  boost::replace_first(lines[0], R"("budget":4.0)", R"("budget":0.5)");
  resign();
  EXPECT_THAT(verifying(), fails_with("budget has 0.5 left"));
}

TEST_F(LogTest, AQueryAnsweredTwiceIsDetected) {
  lines[answer + 1] = lines[answer];
  resign();
  EXPECT_THAT(verifying(), fails_with("twice"));
}

TEST_F(LogTest, ALaterVersionIsRefused) {
  boost::replace_first(lines[0], R"("version":1)", R"("version":2)");
  EXPECT_THAT(verifying(), fails_with("newer Hanse"));
}

TEST_F(LogTest, AnyFlippedBitIsDetected) {
  const std::string text = joined(lines);
  EXPECT_TRUE(rc::check([&] {
    std::string changed = text;
    char& byte = changed[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()))];
    byte = static_cast<char>(byte ^ *rc::gen::element(1, 2, 4, 8, 16, 32, 64, 128));
    RC_ASSERT_THROWS_AS(verify(changed), Error);
  }));
}

TEST_F(LogTest, ALogVerifiesAcrossANewKeyAndAfterTheOldOneIsRevoked) {
  const Chain former = settings.keyring->current()->chain;
  settings.keyring = std::make_shared<Keyring>(authority.throwaway({"alpha"}));
  restart();
  spend("next", 1);
  const auto list = scratch.write("revoked.crl", authority.revoke(former));
  EXPECT_EQ(audit::examine({.log = log(), .revocations = list}).log.account().jobs().size(), 2);
}

TEST_F(LogTest, ASealMadeAfterRevocationIsDetected) {
  Entry seal = decode_entry(lines.back());
  seal.time += std::chrono::hours(1);
  lines.back() = encode(seal);
  resign();
  const auto list = scratch.write("revoked.crl", authority.revoke(settings.keyring->current()->chain));
  const Evidence evidence{scratch.write("late.jsonl", joined(lines)), settings.folder / kAuthorityName, list};
  EXPECT_THAT([&] { audit::examine(evidence); }, fails_with("is revoked"));
}

TEST_F(LogTest, AnExpiredCertificateSignsNothingMore) {
  const Validity past{std::chrono::days(1), moment_now() - std::chrono::hours(25)};
  settings.keyring = std::make_shared<Keyring>(authority.throwaway({"alpha"}, past));
  restart();
  EXPECT_THAT([&] { gate->admit(offer("next", 1)); }, fails_with("have it renewed"));
  EXPECT_EQ(read_file(log()), joined(lines));
}

TEST_F(LogTest, TheLogGivesAwayNeitherTheFoldKeyNorAHashOfTheData) {
  EXPECT_THAT(joined(lines), ::testing::Not(HasSubstr(to_hex(gate->fold_rule().key))));
  EXPECT_NE(snapshot({.key = "one secret"}).entry.tag, snapshot({.key = "another"}).entry.tag);
}

TEST_F(LogTest, TheStatementSaysWhoAskedWhatAtWhatCostAndKeepsTheirTextAsText) {
  const std::string page = statement_page({.log = log()});
  for (const std::string& fact : Lines{"ada", "&lt;script&gt;", "ε 0.75 of at most ε 1", "greedy", "no approval needed",
                                       to_hex(sha256("model"))}) {
    EXPECT_THAT(page, HasSubstr(fact));
  }
  EXPECT_THAT(page, ::testing::Not(HasSubstr("<script>alert")));
}

}  // namespace
}  // namespace hanse::testing
