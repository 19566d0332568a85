#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <openssl/x509.h>

#include "certs/authority.hpp"
#include "common/audit/receipt.hpp"
#include "tests/support/scratch.hpp"

namespace hanse {
namespace {

using std::chrono::days;

auto fails_with(const std::string& text) { return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(text)); }

class CredentialsTest : public ::testing::Test {
 protected:
  CredentialFiles install(const Credentials& member) {
    return {.key = scratch.write("own.key", member.key.pem()),
            .certificate = scratch.write("own.crt", to_pem(member.chain)),
            .authority = scratch.write("authority.crt", authority.certificate().pem()),
            .revocations = scratch.write("revoked.crl", authority.revoke({}))};
  }

  Receipt signed_by(const Credentials& member, const std::string& bank = "alpha") {
    Receipt receipt{.bank = bank, .entries = 7, .head = to_hex(sha256("line")), .time = moment_now()};
    receipt.by_bank = {to_pem(member.chain), member.key.sign(statement(receipt, Role::bank))};
    return receipt;
  }

  testing::Scratch scratch;
  Authority authority = Authority::create("consortium");
  Credentials alpha = authority.throwaway({"alpha", Role::bank});
  Trust trust = alpha.trust;
};

TEST_F(CredentialsTest, NameAndRoleComeFromTheCertificate) {
  for (const Role role : {Role::bank, Role::coordinator, Role::analyst}) {
    EXPECT_EQ(trust.verify(authority.throwaway({"a.b-c_1", role}).chain), (Identity{"a.b-c_1", role}));
  }
}

TEST_F(CredentialsTest, MissingExpiredEarlyAndForeignCertificatesEachGetTheirReason) {
  const auto starting = [&](days from_now) {
    return authority.throwaway({"b"}, {days(1), moment_now() + from_now}).chain;
  };
  EXPECT_THAT([&] { trust.verify({}); }, fails_with("no certificate"));
  EXPECT_THAT([&] { trust.verify(starting(days(-2))); }, fails_with("expired"));
  EXPECT_THAT([&] { trust.verify(starting(days(2))); }, fails_with("check the clock"));
  EXPECT_THAT([&] { trust.verify(Authority::create("consortium").throwaway({"alpha"}).chain); }, fails_with("foreign"));
  EXPECT_THAT([&] { trust.verify({authority.certificate()}); }, fails_with("names no bank"));
}

TEST_F(CredentialsTest, ACertificateFromAClockThatIsAheadIsGoodAtOnce) {
  EXPECT_EQ(trust.verify(authority.throwaway({"b"}, {.start = moment_now() + std::chrono::hours(1)}).chain).name, "b");
}

TEST_F(CredentialsTest, AMemberCannotActAsAnAuthority) {
  const Certificate minted = authority.throwaway({"hub", Role::coordinator}).chain.front();
  X509_EXTENSION_free(
      X509_delete_ext(minted.get(), X509_get_ext_by_NID(minted.get(), NID_authority_key_identifier, -1)));
  X509_set_issuer_name(minted.get(), X509_get_subject_name(alpha.chain.front().get()));
  ASSERT_GT(X509_sign(minted.get(), alpha.key.get(), EVP_sha256()), 0);
  EXPECT_THAT([&] { trust.verify(parse_chain(minted.pem() + to_pem(alpha.chain))); }, fails_with("foreign"));
}

TEST_F(CredentialsTest, ARevocationListFromAnotherKeyIsRefused) {
  const auto forged = parse_revocation_lists(Authority::create("consortium").revoke(alpha.chain));
  EXPECT_THAT([&] { Trust(trust.authorities(), forged); }, fails_with("not its signature"));
}

TEST_F(CredentialsTest, RenewalAndRevocationTakeEffectOnReload) {
  Keyring keyring(install(alpha));
  EXPECT_FALSE(keyring.reload());
  const Certificate renewed = authority.renew(alpha.chain.front(), {.length = days(900)});
  scratch.write("own.crt", renewed.pem());
  EXPECT_TRUE(keyring.reload());
  EXPECT_GT(keyring.current()->chain.front().not_after(), moment_now() + days(899));

  scratch.write("revoked.crl", authority.revoke(alpha.chain));
  EXPECT_TRUE(keyring.reload());
  EXPECT_THAT([&] { keyring.current()->trust.verify(alpha.chain); }, fails_with("revoked"));
  EXPECT_EQ(keyring.current()->trust.verify({renewed}), alpha.identity);
}

TEST_F(CredentialsTest, UnusableFilesAreReportedOnceAndTheFormerCredentialsStay) {
  Keyring keyring(install(alpha));
  const auto former = keyring.current();
  scratch.write("revoked.crl", authority.revoke({}).substr(0, 100));
  EXPECT_THAT([&] { keyring.reload(); }, fails_with("revoked.crl"));
  EXPECT_FALSE(keyring.reload());
  install(authority.throwaway({"beta"}));
  EXPECT_THAT([&] { keyring.reload(); }, fails_with("keep its name"));
  scratch.write("own.crt", to_pem(alpha.chain));
  EXPECT_THAT([&] { keyring.reload(); }, fails_with("is not the key of"));
  EXPECT_EQ(keyring.current(), former);
}

TEST_F(CredentialsTest, ACountersignedReceiptSurvivesItsTextForm) {
  const Receipt receipt = countersign(signed_by(alpha), authority.throwaway({"hub", Role::coordinator}));
  EXPECT_EQ(decode_receipt(encode(receipt)), receipt);
  EXPECT_NO_THROW(ReceiptChecker(trust).check(receipt));
  EXPECT_THROW(decode_receipt(std::string(30'000, '[') + std::string(30'000, ']')), Error);
}

TEST_F(CredentialsTest, AReceiptCountsOnlyAsItsOwnBankSignedIt) {
  ReceiptChecker checker(trust);
  Receipt changed = signed_by(alpha);
  ++changed.entries;
  EXPECT_THAT([&] { checker.check(changed); }, fails_with("signature is wrong"));
  EXPECT_THAT([&] { checker.check(signed_by(alpha, "beta")); }, fails_with("made by the bank alpha"));
  EXPECT_THAT([&] { checker.check(signed_by(authority.throwaway({"alpha", Role::coordinator}))); },
              fails_with("made by the coordinator"));
  EXPECT_THAT([&] { checker.check(countersign(signed_by(alpha), alpha)); }, fails_with("made by the bank"));
}

TEST_F(CredentialsTest, AReceiptCountsIfItsCertificateWasGoodWhenItWasSigned) {
  const Authority old = Authority::create("consortium", {days(100), moment_now() - days(50)});
  const Credentials expired = old.throwaway({"alpha"}, {days(10), moment_now() - days(20)});
  Receipt receipt = signed_by(expired);
  ReceiptChecker checker(expired.trust);
  EXPECT_THAT([&] { checker.check(receipt); }, fails_with("was good from"));
  receipt.time -= days(15);
  receipt.by_bank.value = expired.key.sign(statement(receipt, Role::bank));
  EXPECT_NO_THROW(checker.check(receipt));
}

}  // namespace
}  // namespace hanse
