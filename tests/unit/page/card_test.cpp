// A coordinator can have a bank log any model's digest, so the card must compare the model's claims with the log.
#include "app/export/card.hpp"

#include <gmock/gmock.h>

#include "certs/authority.hpp"
#include "coordinator/aggregation.hpp"
#include "participant/gate.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/tables.hpp"

namespace hanse {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// The card of a model that ends a simulated job, in which the first of two banks gave one masked answer about rows.
std::string card_of(Origin origin, Guarantee guarantee) {
  const testing::Scratch scratch;
  const Authority authority = Authority::create("consortium");
  const auto silo = std::make_shared<const Silo>(testing::small_silo(100));
  const Epsilon one{Epsilon::kUnitsInOne};
  const Query query = testing::count_query(0, 0, one);
  const Offer offer{.job = "job",
                    .schema_hash = silo->schema().hash(),
                    .kinds = {query.kind()},
                    .runs = {{.most = {one}}},
                    .secure_aggregation = true};

  const std::array banks{authority.throwaway({"north"}), authority.throwaway({"south"})};
  Policy policy{.budget = one, .peers = {.honest = 2}};
  for (const Credentials& bank : banks) policy.peers.banks.push_back(pin_of(bank.identity.name, bank.chain.front()));
  std::vector<std::unique_ptr<Gate>> gates;
  std::vector<Pledge> pledges;
  for (const Credentials& bank : banks) {
    gates.push_back(Gate::for_simulation(
        {.folder = scratch / bank.identity.name, .policy = policy, .keyring = std::make_shared<Keyring>(bank)}, silo,
        "seed"));
    pledges.push_back(gates.back()->admit(offer).pledge.value());
  }

  const std::string model =
      to_text(Model{.schema = silo->schema(), .origin = origin, .guarantee = guarantee, .banks = {"north"}});
  gates.front()->answer(offer.job, {&query, 1}, masking_for(pledges, 0));
  gates.front()->finish(offer.job, {"finished", {to_hex(sha256(model))}});
  return model_card(model, {.logs = {scratch / "north"}});
}

TEST(Card, AcceptsClaimsThatTheLogBearsOut) {
  EXPECT_THAT(card_of(Origin::simulation, {.epsilon = 1, .honest = 2}), HasSubstr("intact, and names this model"));
}

TEST(Card, RefusesAModelThatClaimsAnotherUnit) {
  const auto card = [] { card_of(Origin::simulation, {.epsilon = 1, .unit = Unit::customer, .honest = 2}); };
  EXPECT_THAT(card, ThrowsMessage<Error>(HasSubstr("the ledger of north protects each row")));
}

TEST(Card, RefusesASimulatedModelThatClaimsToBeAPrivateRelease) {
  const auto card = [] { card_of(Origin::federation, {.epsilon = 1, .honest = 2}); };
  EXPECT_THAT(card, ThrowsMessage<Error>(HasSubstr("the log of north is a simulation's")));
}

TEST(Card, RefusesAModelThatClaimsToNeedFewerHonestBanks) {
  for (const std::uint32_t honest : {0, 1}) {
    const auto card = [&] { card_of(Origin::simulation, {.epsilon = 1, .honest = honest}); };
    EXPECT_THAT(card, ThrowsMessage<Error>(HasSubstr("north added 1/2 of the noise")));
  }
}

}  // namespace
}  // namespace hanse
