#include "participant/cluster/driver.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

#include "participant/cluster/exchange.hpp"
#include "participant/data/labels.hpp"
#include "participant/queries/local_fit.hpp"

namespace hanse::cluster {
namespace {

constexpr std::size_t kMostValuesAtOnce = 1 << 24;  // In the replies that the driver holds.

using Summaries = std::map<std::uint32_t, Summary>;  // Of each partition that has rows.

void add(const std::vector<std::int64_t>& part, ExactSum& sum) {
  for (std::size_t i = 0; i < part.size(); ++i) {
    if (__builtin_add_overflow(sum.values[i], part[i], &sum.values[i])) fail("the partitions' sums overflow");
  }
}

class ClusterRows : public RemoteRows {
 public:
  ClusterRows(Request common, Summaries summaries, Pinned pinned)
      : common_(std::move(common)), summaries_(std::move(summaries)), run_(std::move(pinned.run)) {}

  // Every sum takes one pass. The fits share it, and then share as many more as the slowest of them needs.
  std::vector<ExactSum> bounded_sums(std::span<const Question> questions) const override {
    std::map<std::size_t, std::optional<RemoteFit>> open;
    for (std::size_t q = 0; q < questions.size(); ++q) {
      std::optional<RemoteFit>& fit = open[q];
      if (questions[q].query->kind() == QueryKind::local_fit) fit.emplace(*questions[q].query);
    }
    std::vector<ExactSum> answers(questions.size());
    while (!open.empty()) {
      Request request = common_;
      std::vector<ExactSum> sums;
      for (const auto& [q, fit] : open) {
        const auto& [query, coin_key] = questions[q];
        request.tasks.push_back({encode(*query), coin_key, fit ? fit->point() : std::vector<double>()});
        const std::size_t size = shape_of(*query).size;
        sums.push_back({std::vector<std::int64_t>(fit ? size * (size + 3) / 2 : size)});
      }
      add_partitions(to_wire(request), sums);
      auto entry = open.begin();
      for (ExactSum& sum : sums) {
        std::optional<ExactSum> answer = entry->second ? entry->second->advance(sum) : std::move(sum);
        const auto asked = entry++;
        if (!answer) continue;
        answers[asked->first] = *std::move(answer);
        open.erase(asked);
      }
    }
    return answers;
  }

  bool spoiled() const { return spoiled_; }

 private:
  void add_partitions(const Bytes& request, std::span<ExactSum> sums) const {
    std::size_t values = 0;
    for (const ExactSum& sum : sums) values += sum.values.size();
    const Bytes asked = sha256(request);
    for (auto next = summaries_.begin(); next != summaries_.end();) {
      std::set<std::uint32_t> awaited;
      while (next != summaries_.end() && awaited.size() * values < kMostValuesAtOnce) awaited.insert(next++->first);
      for (const Bytes& bytes : run_(request, std::vector(awaited.begin(), awaited.end()))) {
        const auto reply = from_wire<Reply>(bytes, "a partition's reply");
        if (awaited.erase(reply.partition) == 0) fail("partition {} replied twice, or unasked", reply.partition);
        check(reply, asked, sums);
        for (std::size_t task = 0; task < sums.size(); ++task) add(reply.sums[task], sums[task]);
      }
      if (!awaited.empty()) fail("partition {} did not reply", *awaited.begin());
    }
  }

  void check(const Reply& reply, const Bytes& request, std::span<const ExactSum> sums) const {
    const auto fits = [](const auto& part, const ExactSum& sum) { return part.size() == sum.values.size(); };
    if (reply.request != request || !std::ranges::equal(reply.sums, sums, fits))
      fail("partition {} replied to another request", reply.partition);
    if (reply.digest != summaries_.at(reply.partition).digest) {
      spoiled_ = true;
      fail("partition {} was computed again, and its rows have changed since the snapshot", reply.partition);
    }
  }

  Request common_;
  Summaries summaries_;
  decltype(Pinned::run) run_;
  mutable std::atomic<bool> spoiled_ = false;
};

Summaries read_summaries(std::span<const Bytes> summaries) {
  if (summaries.size() > kMostPartitions)
    fail("a bank has {} partitions, and the limit is {}: set spark.partitions", summaries.size(), kMostPartitions);
  Summaries read;
  for (std::uint32_t index = 0; index < summaries.size(); ++index) {
    if (!summaries[index].empty()) read[index] = from_wire<Summary>(summaries[index], "a partition's summary");
  }
  return read;
}

/// Its digest covers each partition in its place.
Summary total_of(const Summaries& summaries) {
  Summary total;
  for (const auto& [index, part] : summaries) {
    total.digest = sha256(total.digest + part.digest + std::to_string(index));
    total.rows += part.rows;
    total.frauds += part.frauds;
    total.hashes += part.hashes;
    total.labels.insert(total.labels.end(), part.labels.begin(), part.labels.end());
  }
  return total;
}

void check_silo(const Reading& reading, const Summary& total, bool local_fits) {
  if (total.rows > kMostClusterRows) fail("a bank has {} rows, and the limit is {}", total.rows, kMostClusterRows);
  if (total.rows > kMostRows && local_fits) {
    fail("a bank has {} rows, and the limit for local fits is {}: leave local_fit out of policy.queries", total.rows,
         kMostRows);
  }
  const LabelSpellings spellings(reading.schema, {.format = reading.format, .mapping = reading.mapping});
  for (const std::string& label : total.labels) spellings.find(label);
  if (spellings.met_three_classes())
    fail("some partitions' labels hold 0 and others' -1. Say in a mapping which is genuine and which unlabelled");
}

}  // namespace

Loaded take_snapshot(const Reading& reading, Pinned pinned, FoldRule rule, const Provenance& provenance,
                     bool local_fits) {
  Summaries summaries = read_summaries(pinned.summaries);
  const Summary total = total_of(summaries);
  check_silo(reading, total, local_fits);
  // With an id or a customer, a restart on a cluster of another size is no refresh. The plain sum of hashes is enough
  // there: if an edit escaped it, each unit would still be in the fold that the ledger assumes.
  const Bytes digest =
      folds_by_position(reading.schema) ? total.digest : fmt::format("{} {}", total.rows, total.hashes);
  audit::DataLoaded entry = identify(reading.schema, digest, provenance, rule);
  std::string description = fmt::format("{} rows are in use\n{} are frauds. Partitions: {}", total.rows, total.frauds,
                                        pinned.summaries.size());
  const auto rows =
      std::make_shared<ClusterRows>(Request{encode(reading), std::move(rule)}, std::move(summaries), std::move(pinned));
  return {.snapshot = {std::make_shared<Silo>(reading.schema, rows), std::move(entry)},
          .description = std::move(description),
          .spoiled = [rows] { return rows->spoiled(); }};
}

}  // namespace hanse::cluster
