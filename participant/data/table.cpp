#include "participant/data/table.hpp"

#include <tbb/parallel_for.h>

#include <functional>

#include "common/base/error.hpp"

namespace hanse {
namespace {

/// Runs `work(column_of)` for each column in parallel, where column_of(table) is that column of any table.
template <class Work>
void for_each_column(std::size_t inputs, const Work& work) {
  std::vector<std::function<void()>> tasks;
  const auto add = [&](auto column_of) { tasks.emplace_back([&work, column_of] { work(column_of); }); };
  for (std::size_t input = 0; input < inputs; ++input)
    add([input](auto& table) -> auto& { return table.inputs[input]; });
  add(std::mem_fn(&Table::labels));
  add(std::mem_fn(&Table::ids));
  add(std::mem_fn(&Table::customers));
  add(std::mem_fn(&Table::times));
  add(std::mem_fn(&Table::amounts));
  tbb::parallel_for(std::size_t{0}, tasks.size(), [&](std::size_t task) { tasks[task](); });
}

}  // namespace

std::vector<Table> deal(Table table, std::span<const std::uint16_t> part, std::size_t parts) {
  if (part.size() != table.size()) fail("cannot deal {} rows by a list of {}", table.size(), part.size());
  std::vector<std::size_t> sizes(parts);
  for (const std::uint16_t index : part) ++sizes.at(index);
  std::vector<Table> tables(parts, Table{.inputs = std::vector<std::vector<float>>(table.inputs.size())});
  for_each_column(table.inputs.size(), [&](auto column_of) {
    auto source = std::move(column_of(table));
    if (source.empty()) return;
    std::vector<decltype(source.data())> ends(parts);
    for (std::size_t index = 0; index < parts; ++index) {
      column_of(tables[index]).resize(sizes[index]);
      ends[index] = column_of(tables[index]).data();
    }
    for (std::size_t row = 0; row < part.size(); ++row) *ends[part[row]]++ = source[row];
  });
  return tables;
}

Table gather(const Table& table, std::span<const std::uint32_t> positions) {
  Table gathered{.inputs = std::vector<std::vector<float>>(table.inputs.size())};
  for_each_column(table.inputs.size(), [&](auto column_of) {
    const auto& source = column_of(table);
    if (source.empty()) return;
    auto& target = column_of(gathered);
    target.resize(positions.size());
    for (std::size_t row = 0; row < positions.size(); ++row) target[row] = source[positions[row]];
  });
  return gathered;
}

}  // namespace hanse
