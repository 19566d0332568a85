// The distributions that describe a transaction log: exact at one bank, or noised for a consortium.
#pragma once

#include <array>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <vector>

#include "common/page/html.hpp"

namespace hanse {

/// Counts in the cells below, between and above some edges. A value on an edge is in the cell above it.
struct Cells {
  std::vector<float> edges;
  std::vector<double> counts = std::vector<double>(edges.size() + 1);

  void add(float value);
  double total() const;
  /// The cell that holds this quantile.
  std::size_t cell_at(double share) const;
  /// Takes the values to be spread evenly within their cell.
  double quantile(double share) const;
};

/// Public and the same for all data: ten cells a decade for amounts, and widening cells for whole numbers.
Cells amount_cells();
Cells count_cells();

struct Profile {
  std::optional<double> customers;  // None where rows have no customer.
  double transactions = 0;
  int first_month = 0;             // As Date::month.
  std::vector<double> active;      // Customers with a transaction in each month, or without them transactions.
  Cells amounts = amount_cells();  // Without their signs.
  std::optional<std::array<double, 3>> quartiles;
  Cells monthly_rows = count_cells();  // How many customer-months have so many transactions.
};

/// Headline figures and a chart of each distribution.
Html profile_sections(const Profile& profile);
void to_json(nlohmann::json& json, const Profile& profile);

}  // namespace hanse
