#include "app/simulation/banks.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "app/simulation/sample.hpp"
#include "app/simulation/split.hpp"
#include "common/model/schema_file.hpp"

namespace hanse {
namespace {

Split split_of(const Simulation& simulation) {
  const bool own_banks = simulation.data.path.empty() && simulation.split.empty() && !simulation.banks;
  return {own_banks ? fmt::format("by:{}", kSampleBankColumn) : simulation.split, simulation.banks};
}

Dataset read_data(const Simulation& simulation, const ReadOptions& options) {
  const Roles& roles = simulation.roles;
  if (simulation.data.path.empty()) {
    if (!simulation.schema.empty() || !simulation.test.empty()) fail("--schema and --test need a data file: name one");
    return sample_dataset(roles, options);
  }
  if (simulation.schema.empty()) return infer_dataset(simulation.data, roles, options);
  if (!(roles.label + roles.positive + roles.id + roles.customer + roles.time + roles.amount).empty() ||
      !roles.ignore.empty() || !roles.categories.empty() || roles.behaviour || !roles.features.empty()) {
    fail("--schema already gives every column its role: leave out --label, --ignore and the like");
  }
  return read_dataset(simulation.data, load_schema(simulation.schema), options);
}

void require_both_classes(std::span<const Table> tables, const Schema& schema, std::string_view rows,
                          std::string_view advice) {
  for (const Label label : {Label::fraud, Label::genuine}) {
    const auto has_it = [&](const Table& table) { return std::ranges::contains(table.labels, label); };
    if (std::ranges::any_of(tables, has_it)) continue;
    fail("there are no {} in {} (a fraud has {} = {}): {}", label == Label::fraud ? "frauds" : "genuine rows", rows,
         schema.label, schema.fraud_text(), advice);
  }
}

/// The data file, and the test file if there is one.
std::vector<Dataset> read_files(const Simulation& simulation, const Split& split, const Observer& observer) {
  ReadOptions options;
  if (!split.column.empty()) options.texts = {split.column};
  if (!simulation.test.empty() && !exists(simulation.test))
    fail("the test file {} does not exist", simulation.test.string());
  std::vector<Dataset> files;
  files.push_back(read_data(simulation, options));
  observer.data_read(files[0].description);
  require_both_classes({&files[0].table, 1}, files[0].schema, simulation.data.path.string(),
                       "check --label and --positive");
  if (simulation.test.empty()) return files;
  files.push_back(
      read_dataset({simulation.test, simulation.data.format, simulation.data.mapping}, files[0].schema, options));
  return files;
}

/// Each bank's training rows, then each bank's test rows.
std::vector<Table> deal_out(std::vector<Dataset> files, Partition& partition, std::span<const std::uint16_t> held) {
  const std::size_t banks = partition.names.size();
  for (std::size_t row = 0; row < held.size(); ++row) partition.banks[0][row] += held[row] * banks;
  std::vector<Table> tables = deal(std::move(files[0].table), partition.banks[0], 2 * banks);
  if (files.size() > 1) std::ranges::move(deal(std::move(files[1].table), partition.banks[1], banks), &tables[banks]);
  return tables;
}

/// Each bank's training rows, then each bank's test rows.
struct Dealt {
  Schema schema;
  std::vector<Circumstance> circumstances;
  std::vector<Table> tables;
};

Dealt deal_checked(const Simulation& simulation, std::vector<Dataset> files, const HoldOut& test,
                   Partition& partition) {
  Dealt dealt{files[0].schema,
              {{"data", simulation.data.path.empty() ? "generated transactions" : simulation.data.path.filename()},
               {"test rows", test.description}}};
  dealt.tables = deal_out(std::move(files), partition, test.held);
  const std::size_t count = partition.names.size();
  require_both_classes(std::span(dealt.tables).first(count), dealt.schema, "the training rows", "use more data");
  require_both_classes(std::span(dealt.tables).last(count), dealt.schema,
                       "the test rows, which are " + test.description,
                       "use more data, or name other test rows with --test");
  return dealt;
}

HoldOut test_rows_of(const Simulation& simulation, const Table& table, Random& random) {
  return simulation.test.empty() ? hold_out(table, random) : HoldOut{.description = simulation.test.filename()};
}

}  // namespace

PooledRows pool_rows(const Simulation& simulation, Random& random, const Observer& observer) {
  std::vector<Dataset> files = read_files(simulation, {"", {}}, observer);
  const HoldOut test = test_rows_of(simulation, files[0].table, random);
  Partition one{.names = {""}};
  for (const Dataset& file : files) one.banks.emplace_back(file.table.size());
  auto [schema, circumstances, tables] = deal_checked(simulation, std::move(files), test, one);
  return {std::move(schema), std::move(circumstances), std::move(tables[0]), std::move(tables[1])};
}

SimulatedBanks set_up_banks(const Simulation& simulation, Random& random, const Observer& observer) {
  const Split split = split_of(simulation);
  std::vector<Dataset> files = read_files(simulation, split, observer);
  const HoldOut test = test_rows_of(simulation, files[0].table, random);
  Partition partition = partition_rows(split, files, random);
  const std::size_t count = partition.names.size();
  Dealt dealt = deal_checked(simulation, std::move(files), test, partition);
  std::vector<Table>& tables = dealt.tables;
  SimulatedBanks banks{
      .schema = dealt.schema, .circumstances = dealt.circumstances, .silos = std::vector<NamedSilo>(count)};
  banks.circumstances.push_back({"split", partition.description});
  if (simulation.labelled < 1) {
    banks.circumstances.push_back(
        {"labels", fmt::format("{:.4g}% of the training rows keep theirs", 100 * simulation.labelled)});
  }
  const std::uint64_t fold_key = random();
  for (std::size_t bank = 0; bank < count; ++bank) {
    hide_labels(tables[bank], simulation.labelled, random);
    const std::size_t frauds = std::ranges::count(tables[bank].labels, Label::fraud);
    banks.banks.push_back({partition.names[bank], Holding{partition.sources[bank], tables[bank].size(), frauds}});
    banks.test_rows.push_back(std::move(tables[count + bank]));
  }
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t bank) {
    const FoldRule rule{.key = sha256(fmt::format("{} {}", fold_key, bank)), .test = 0};
    banks.silos[bank] = {partition.names[bank], std::make_shared<Silo>(banks.schema, std::move(tables[bank]), rule)};
  });
  return banks;
}

}  // namespace hanse
