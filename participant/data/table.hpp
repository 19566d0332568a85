// A bank's rows in memory, by column.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/model/rows.hpp"

namespace hanse {

enum class Label : std::int8_t { unlabelled = -1, genuine = 0, fraud = 1 };

struct Table {
  std::vector<std::vector<float>> inputs;  // One column for each of Schema::inputs().
  std::vector<Label> labels;               // Always one for each row.
  // Each of these is empty where the schema names no such column.
  std::vector<std::uint64_t> ids;        // A hash of the cell's text that is the same in every release.
  std::vector<std::uint64_t> customers;  // Likewise.
  std::vector<std::int64_t> times;       // Seconds since 1970.
  std::vector<float> amounts;            // Zero where missing.

  std::size_t size() const { return labels.size(); }
  Rows rows() const { return {inputs, 0, size()}; }
};

/// Deals row i to table `part[i]`, in order, and frees each column as it goes.
std::vector<Table> deal(Table table, std::span<const std::uint16_t> part, std::size_t parts);

/// The rows at these positions, in this order.
Table gather(const Table& table, std::span<const std::uint32_t> positions);

}  // namespace hanse
