// Labelled rows held in one place, on which models are measured exactly.
#pragma once

#include <vector>

#include "common/metrics/exact.hpp"
#include "common/model/model.hpp"
#include "participant/data/table.hpp"

namespace hanse {

class TestRows {
 public:
  /// One table for each bank. Unlabelled rows are left out.
  explicit TestRows(std::vector<Table> banks);

  /// It uses one thread, and several may call it at once.
  Evaluation evaluate(const Model& model, double alert_rate) const;
  /// On one bank's rows.
  Metrics measure(std::size_t bank, const Model& model, double alert_rate) const;
  const std::vector<Fraud>& frauds(std::size_t bank) const { return frauds_.at(bank); }

 private:
  std::vector<Table> banks_;
  std::vector<std::vector<Fraud>> frauds_;
  std::size_t size_ = 0;
};

}  // namespace hanse
