// Banks that answer in this process with seeded noise, for testing learners without a network or a ledger.
#pragma once

#include <vector>

#include "coordinator/sweep.hpp"
#include "participant/data/silo.hpp"

namespace hanse::testing {

class Banks : public Consortium {
 public:
  /// Deals the rows to `count` banks in turn.
  Banks(const Schema& schema, Table table, std::size_t count, FoldRule rule = {.key = "key", .test = 0});

  std::vector<BankAnswers> ask(std::span<const Query> batch) override;
  std::vector<const Silo*> silos() const;

  std::vector<Query> asked;

 private:
  std::vector<Silo> silos_;
  Random random_;
};

/// The mean over the frauds of the precision at each one's score.
double average_precision(const Scorer& scorer, const Table& table);

}  // namespace hanse::testing
