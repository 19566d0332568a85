// account FOLDER EPSILON DELTA [laplace:EPSILON | gaussian:RHO]...: prints the ρ that a budget of (ε, δ) allows, and
// then the ε that a real ledger with that δ reports after each of these answers.
#include "certs/authority.hpp"
#include "participant/gate.hpp"
#include "tests/support/tables.hpp"

int main(int argc, char** argv) try {
  using namespace hanse;
  const Policy policy{.budget = to_epsilon(std::stod(argv[2])), .delta = std::stod(argv[3])};
  fmt::print("{}\n", policy.delta > 0 ? rho_within(policy.budget, policy.delta).value() : 0);
  const auto keyring = std::make_shared<Keyring>(Authority::create("peers").throwaway({"bank"}));
  const auto silo = std::make_shared<Silo>(testing::small_silo(10));
  const auto gate = Gate::for_simulation({.folder = argv[1], .policy = policy, .keyring = keyring}, silo, {});
  for (int index = 4; index < argc; ++index) {
    const std::string word = argv[index];
    const double amount = std::stod(word.substr(word.find(':') + 1));
    const Cost cost =
        word.starts_with("laplace") ? Cost(to_epsilon(amount)) : Rho{std::llround(amount * Rho::kUnitsInOne)};
    const Query query = testing::count_query(0, 0, cost);
    const Offer offer{.job = fmt::format("job-{}", index),
                      .schema_hash = silo->schema().hash(),
                      .kinds = {query.kind()},
                      .runs = {{.most = {cost}}}};
    if (gate->admit(offer).verdict != Admission::Verdict::accepted) break;
    gate->answer(offer.job, {&query, 1});
    fmt::print("{}\n", gate->balance().spent);
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
