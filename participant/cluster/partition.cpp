#include "participant/cluster/partition.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

#include "participant/cluster/exchange.hpp"
#include "participant/data/reader.hpp"
#include "participant/queries/local_fit.hpp"
#include "participant/snapshot.hpp"

namespace hanse {

void serialize(auto& archive, Table& x) { archive(x.inputs, x.labels, x.ids, x.customers, x.times, x.amounts); }

namespace cluster {
namespace {

Silo silo_of(Request request, std::uint32_t index, std::string_view rows) {
  Schema schema = decode_reading(request.reading).schema;
  // Positions start anew in each partition, and must not draw the same lots there.
  if (folds_by_position(schema)) request.rule.key += fmt::format("\npartition {}", index);
  return {std::move(schema), from_wire<Table>(rows, "a partition"), request.rule};
}

std::vector<std::vector<std::int64_t>> sums_for(const Silo& silo, std::span<const Task> tasks) {
  std::vector<Query> queries(tasks.size());
  std::vector<Question> plain;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    queries[i] = decode_query(tasks[i].query);
    if (tasks[i].theta.empty()) plain.push_back({&queries[i], tasks[i].coin_key});
  }
  std::vector<std::vector<std::int64_t>> sums(tasks.size());
  std::vector<ExactSum> exact = bounded_sums(silo, plain);
  for (std::size_t i = 0; i < plain.size(); ++i) sums[plain[i].query - queries.data()] = std::move(exact[i].values);
  tbb::parallel_for(std::size_t{0}, tasks.size(), [&](std::size_t i) {
    if (!tasks[i].theta.empty())
      sums[i] = derivatives(silo.fold(queries[i].fold), {&queries[i], tasks[i].coin_key}, tasks[i].theta).values;
  });
  return sums;
}

}  // namespace

Packed pack(const Reading& reading, const DataFile& table) {
  Dataset data = read_dataset(as_read(reading, table), reading.schema,
                              {.texts = {reading.mapping.own_name(reading.schema.label)}});
  Table rows = mature_rows(std::move(data.table), reading.cut_off, reading.today);
  if (rows.size() > kMostRows) {
    fail("{} has {} rows, and a partition may have {}: raise spark.partitions", table.path.string(), rows.size(),
         kMostRows);
  }
  if (!folds_by_position(reading.schema)) rows = in_canonical_order(std::move(rows));
  const std::vector<std::uint64_t> hashes = row_hashes(rows);
  Bytes packed = to_wire(rows);
  const Summary summary{.digest = sha256(packed),
                        .rows = rows.size(),
                        .frauds = static_cast<std::uint64_t>(std::ranges::count(rows.labels, Label::fraud)),
                        .hashes = std::reduce(hashes.begin(), hashes.end()),
                        .labels = std::move(data.texts.front().levels)};
  return {to_wire(summary), std::move(packed)};
}

Partition::Partition(std::string_view request, std::uint32_t index, std::string_view rows)
    : index_(index), digest_(sha256(rows)), silo_(silo_of(from_wire<Request>(request, "a request"), index, rows)) {}

Bytes Partition::reply_to(std::string_view request) const {
  return to_wire(
      Reply{index_, digest_, sha256(request), sums_for(silo_, from_wire<Request>(request, "a request").tasks)});
}

}  // namespace cluster
}  // namespace hanse
