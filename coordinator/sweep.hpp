// Runs every run of a job side by side, so that the banks get one batch of queries a round.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/learn/plan.hpp"
#include "common/metrics/score_histogram.hpp"
#include "common/model/model.hpp"
#include "common/protocol/masking.hpp"
#include "common/protocol/offer.hpp"

namespace hanse {

struct BankAnswers {
  std::string bank;
  std::vector<Answer> answers;  // One for each query, each of shape_of(query).size values.
};

/// All that secure aggregation shows of one query's answers.
struct MaskedSum {
  Answer sum;
  std::vector<std::string> banks;
  std::uint32_t honest = 1;      // Each bank added one part in this many of the noise.
  std::vector<Masked> given_up;  // Each earlier attempt, which the banks paid for before a drop-out ended it.
};

/// The banks of one job. A sweep calls it from one thread.
class Consortium {
 public:
  virtual ~Consortium() = default;
  /// The banks that answered the whole batch, by name. Throws where they are fewer than the quorum.
  virtual std::vector<BankAnswers> ask(std::span<const Query> batch) = 0;
  /// The same under secure aggregation: one sum for each query.
  virtual std::vector<MaskedSum> ask_masked(std::span<const Query> /*batch*/) {
    fail("these banks cannot mask answers");
  }
};

struct Sweep {
  Schema schema;
  Plan plan;
  /// A simulation's runs are independent and leave the test fold alone. A federation's runs share what they can,
  /// and each is evaluated on the banks' test folds.
  Origin origin = Origin::federation;
  std::uint64_t seed = 0;  // With the same seed and the same answers, a sweep asks the same queries.
};

struct Spending {
  Purpose purpose;
  Fold fold;
  Cost cost;
};

struct BankScores {
  std::string bank;
  ScoreHistogram histogram;
};

struct RunOutcome {
  std::uint32_t run = 0;
  std::size_t method = 0;   // Its place in methods_of(plan).
  std::string method_name;  // Such as boosted-gaussian, where the sweep has several.
  double epsilon = 0;
  std::uint32_t repeat = 0;
  Model model;
  bool derived = false;            // Made by adding noise to the largest budget's answers, at no cost.
  std::vector<Spending> spending;  // One for each query behind the model, shared ones included.
  std::vector<BankScores> test_scores;
};

/// What secure aggregation came to in a sweep.
struct Aggregation {
  std::size_t banks = 0;     // In the first roster.
  std::uint32_t honest = 0;  // How many of those must be honest for every round to have enough noise.
  std::size_t retries = 0;   // Queries that were paid for again.
};

struct SweepOutcome {
  std::vector<RunOutcome> runs;
  std::vector<Spending> spending;  // One for each query that the banks were asked.
  std::optional<Aggregation> aggregation;
};

struct Progress {
  std::size_t round = 0;
  std::size_t runs_done = 0;
  std::size_t runs = 0;
};

/// The schema hash, query kinds and run limits of the sweep. Refuses a sweep that would meet a limit later.
Offer offer_for(const Sweep& sweep);

SweepOutcome run_sweep(const Sweep& sweep, Consortium& banks, const std::function<void(const Progress&)>& progress);

}  // namespace hanse
