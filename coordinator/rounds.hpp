// Stands between a sweep's learners and the banks: it asks each batch, turns answers into estimates, and keeps what was
// spent.
#pragma once

#include <set>

#include "coordinator/allotment.hpp"
#include "coordinator/barrier.hpp"

namespace hanse {

class Rounds {
 public:
  Rounds(const Sweep& sweep, const Allotment& allotment, Consortium& banks);

  std::vector<Estimate> ask(std::span<const Query> batch);
  Turnout turnout(std::uint32_t run) const;

  struct Record {
    std::vector<Spending> spending;
    std::set<std::string> banks;
    std::vector<std::string> last_banks;
    bool paid_to_train = false;
  };
  const Record& record(std::uint32_t run) const { return records_[run]; }
  const std::vector<Spending>& spending() const { return spending_; }
  const std::optional<Aggregation>& aggregation() const { return aggregation_; }

 private:
  std::vector<std::size_t> origins_of(std::span<const Query> batch) const;
  bool is_masked(const Query& query) const;
  std::vector<MaskedSum> ask_masked(std::span<const Query> batch);
  void note_masking(std::size_t banks, std::uint32_t honest);
  std::vector<double> values_of(const Answer& answer, const Query& query, const Query& origin,
                                std::string_view bank) const;
  Estimate estimate(const Query& query, const Query& origin, std::span<const BankAnswers> answers, std::size_t place);
  Estimate estimate(const Query& query, const Query& origin, const MaskedSum& masked);
  void note_banks(const Query& query, std::vector<std::string> banks);

  const Sweep* sweep_;
  const Allotment* allotment_;
  Consortium* banks_;
  std::vector<Record> records_;  // By run.
  std::vector<Spending> spending_;
  std::optional<Aggregation> aggregation_;
  std::size_t answering_ = 1;  // This and the next are as of the last round.
  std::uint32_t honest_ = 1;
};

}  // namespace hanse
