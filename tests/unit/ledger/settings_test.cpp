#include "participant/settings.hpp"

#include "common/model/schema_file.hpp"
#include "tests/unit/ledger/bank.hpp"

namespace hanse::testing {
namespace {

class SettingsTest : public Bank {
 protected:
  /// `more` goes on from the table [policy].
  std::vector<QueryKind> queries_allowed(const std::string& more) const {
    const auto own = settings.keyring->current();
    scratch.write("own.key", own->key.pem());
    scratch.write("own.crt", to_pem(own->chain));
    scratch.write("authority.crt", authority.certificate().pem());
    scratch.write("schema.toml", to_toml(schema));
    const std::string common = R"(
      coordinator = "127.0.0.1:7443"
      schema = "schema.toml"
      models = "models"
      certificates = {key = "own.key", certificate = "own.crt", authority = "authority.crt"}
      ledger = {folder = "ledger"}
      data = {file = "rows.csv"}
      [policy]
      budget = 1
    )";
    return load_participant_settings(scratch.write("bank.toml", common + more)).ledger.policy.queries;
  }
};

TEST_F(SettingsTest, ABankOnSparkAllowsLocalFitsOnlyWhereItsPolicyListsThem) {
  using enum QueryKind;
  EXPECT_EQ(queries_allowed(""), (std::vector{moments, gradient, histogram, local_fit}));
  EXPECT_EQ(queries_allowed("[spark]"), (std::vector{moments, gradient, histogram}));
  EXPECT_EQ(queries_allowed("queries = ['moments', 'local_fit']\n[spark]"), (std::vector{moments, local_fit}));
}

}  // namespace
}  // namespace hanse::testing
