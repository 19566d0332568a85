#include "app/loopback.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

#include "certs/authority.hpp"
#include "coordinator/federation.hpp"
#include "coordinator/server.hpp"
#include "participant/participant.hpp"

namespace hanse {
namespace {

Member member_of(const Authority& authority, const Identity& identity) {
  return {.keyring = std::make_shared<Keyring>(authority.throwaway(identity))};
}

Peers peers_of(const Loopback& loopback, const std::vector<Member>& members) {
  const Plan& plan = loopback.sweep.plan;
  if (!plan.secure_aggregation) return {};
  const auto count = static_cast<std::uint32_t>(members.size());
  if (count < 2) fail("secure aggregation needs at least two banks");
  if (plan.honest > count) fail("honest is {}, but there are only {} banks", plan.honest, count);
  Peers peers{.honest = plan.honest > 0 ? plan.honest : count - 1};
  for (const Member& member : members) {
    const auto own = member.keyring->current();
    peers.banks.push_back(pin_of(own->identity.name, own->chain.front()));
  }
  return peers;
}

/// Just what the sweep costs, so that the gates hold a simulation to its word as they would a pilot.
Policy policy_for(const Job& job, Peers peers) {
  const double total = std::ranges::max(quote_of(job, {}).folds);
  return {.budget = {static_cast<std::int64_t>(std::ceil(total * Epsilon::kUnitsInOne))},
          .delta = delta_of(job.sweep.plan),
          .peers = std::move(peers)};
}

void run_bank(const Loopback& loopback, const NamedSilo& bank, const Member& member, const Policy& policy,
              const Address& coordinator) {
  Network network(member.keyring);
  const auto link = network.dial({.coordinator = coordinator});
  const auto seed = loopback.seed ? std::optional(fmt::format("{} {}", *loopback.seed, bank.name)) : std::nullopt;
  const auto gate = Gate::for_simulation(
      {.folder = loopback.out / "banks" / bank.name, .policy = policy, .keyring = member.keyring}, bank.silo, seed);
  Participant(*gate, {.schema_hash = bank.silo->schema().hash(), .release_tick = {}}).serve(*link, {});
}

}  // namespace

SweepOutcome run_on_loopback(const Loopback& loopback) {
  Job job{.id = "simulation", .analyst = "simulation", .request = {.deadline = kMostSeconds}, .sweep = loopback.sweep};
  for (const NamedSilo& bank : loopback.banks) job.request.banks.push_back(bank.name);
  std::ranges::sort(job.request.banks);
  job.request.quorum = job.request.banks.size();

  const Authority authority = Authority::create("simulation");
  std::vector<Member> members;
  members.reserve(loopback.banks.size());
  for (const NamedSilo& bank : loopback.banks) members.push_back(member_of(authority, {bank.name, Role::bank}));
  const Policy policy = policy_for(job, peers_of(loopback, members));
  const Member coordinator = member_of(authority, {"coordinator", Role::coordinator});
  Roster roster({}, coordinator.keyring, job.sweep.schema.hash());
  // No bank comes back here, so the first to end before its time ends the sweep, and its error is the cause.
  std::stop_source stop;
  std::exception_ptr cause;
  std::vector<std::jthread> banks;
  SweepOutcome outcome;
  {
    const Server server(coordinator, {kLoopbackHost}, [&](Link& link) { roster.converse(link); });
    for (std::size_t bank = 0; bank < members.size(); ++bank) {
      banks.emplace_back([&, bank, address = server.address()] {
        try {
          run_bank(loopback, loopback.banks[bank], members[bank], policy, address);
        } catch (...) {
          if (stop.request_stop()) cause = std::current_exception();
        }
      });
    }
    try {
      Journal journal;
      Federation federation(job, roster, journal, stop.get_token());
      federation.admit([](const std::vector<std::string>&) {});
      outcome = run_sweep(job.sweep, federation, loopback.progress);
      roster.gather(job.request.banks, finished_end(job, outcome),
                    {.patience = to_duration(job.request.deadline), .stop = stop.get_token()});
    } catch (...) {
      if (stop.request_stop()) cause = std::current_exception();
    }
    stop.request_stop();
  }
  banks.clear();
  if (cause) std::rethrow_exception(cause);
  return outcome;
}

}  // namespace hanse
