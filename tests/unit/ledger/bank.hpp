// A bank with a real ledger in a scratch folder, for the tests of the gate, the ledger and the log.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "certs/authority.hpp"
#include "common/audit/findings.hpp"
#include "participant/gate.hpp"
#include "tests/support/scratch.hpp"

namespace hanse::testing {

using Verdict = Admission::Verdict;
using ::testing::HasSubstr;

template <class Failure = Error>
auto fails_with(const std::string& text) {
  return ::testing::ThrowsMessage<Failure>(HasSubstr(text));
}

class Bank : public ::testing::Test {
 public:
  void create() {
    create_ledger(settings, schema.customer.empty() ? Unit::row : Unit::customer);
    restart();
  }

  void restart() {
    gate.reset();
    gate = std::make_unique<Gate>(settings);
    load();
  }

  Snapshot snapshot(const FoldRule& rule) const {
    Table table{.inputs = {std::vector<float>(rows, 1)}, .labels = std::vector(rows, Label::genuine)};
    for (std::uint64_t row = 0; row < rows; ++row) {
      if (!schema.id.empty()) table.ids.push_back(row);
      if (!schema.customer.empty()) table.customers.push_back(row / 3);
    }
    return take_snapshot(schema, std::move(table), rule, {stamp, unit_columns});
  }

  void load() { gate->load(snapshot(gate->fold_rule())); }

  Offer offer(const std::string& job, PerFold<Cost> most) const {
    return {job, "ada", "A pilot", schema.hash(), {query(0, 1).kind()}, {{0, most}}};
  }
  Offer offer(const std::string& job, double train, double test = 0) const {
    return offer(job, {units(train), Epsilon{}, units(test)});
  }

  static Epsilon units(double epsilon) { return {std::llround(epsilon * Epsilon::kUnitsInOne)}; }

  /// It counts the rows of each class.
  static Query query(std::uint32_t sequence, Cost cost, Fold fold = Fold::train) {
    return {.sequence = sequence, .fold = fold, .cost = cost, .body = Moments{}};
  }
  static Query query(std::uint32_t sequence, double epsilon, Fold fold = Fold::train) {
    return query(sequence, units(epsilon), fold);
  }

  void admit(const Offer& job) {
    const Admission admission = gate->admit(job);
    ASSERT_EQ(admission.verdict, Verdict::accepted) << admission.reason;
  }
  Release ask(const std::string& job, const Query& one) { return gate->answer(job, {&one, 1}); }

  /// A whole job of one query.
  void spend(const std::string& job, double epsilon, Fold fold = Fold::train) {
    admit(offer(job, fold == Fold::train ? epsilon : 0, fold == Fold::test ? epsilon : 0));
    ask(job, query(0, epsilon, fold));
    gate->finish(job, {"finished"});
  }

  double spent() const { return gate->balance().spent; }
  std::filesystem::path log() const { return settings.folder / kLogName; }
  audit::Findings examine() const { return audit::examine({.log = log()}); }

  Scratch scratch;
  Authority authority = Authority::create("consortium");
  Credentials coordinator = authority.throwaway({"hub", Role::coordinator});
  LedgerSettings settings{.folder = scratch / "ledger",
                          .policy = {.budget = units(4)},
                          .keyring = std::make_shared<Keyring>(authority.throwaway({"alpha"}))};
  Schema schema{.columns = {{"amount"}}, .label = "fraud", .positive = "1"};
  std::size_t rows = 200;
  std::string stamp = "monday";
  std::string unit_columns;
  std::unique_ptr<Gate> gate;
};

}  // namespace hanse::testing
