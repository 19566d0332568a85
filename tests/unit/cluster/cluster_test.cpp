// The driver and the executors, joined by a cluster that is a loop in this process and can be made to misbehave.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "participant/cluster/driver.hpp"
#include "participant/cluster/exchange.hpp"
#include "participant/data/reader.hpp"
#include "participant/queries/sums.hpp"
#include "tests/support/batch.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/tables.hpp"

namespace hanse::cluster {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using Lines = std::vector<std::string>;
using Sums = std::vector<std::vector<std::int64_t>>;

constexpr std::size_t kCustomers = 97;

Schema schema_by(const std::string& id, const std::string& customer) {
  Schema schema = testing::small_schema();
  schema.id = id;
  schema.customer = customer;
  return schema;
}

/// Row i belongs to customer i % kCustomers.
Lines lines_of(std::size_t rows, std::uint64_t seed = 1) {
  const Table table = testing::small_table(rows, seed);
  Lines lines(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    lines[row] = fmt::format("{},{},{},{},{},{}\n", row, row % kCustomers, table.inputs[0][row], table.inputs[1][row],
                             table.inputs[2][row] > 0 ? "web" : "shop", static_cast<int>(table.labels[row]));
  }
  return lines;
}

/// Keeps each customer's rows together, in a random order.
std::vector<Lines> divided(const Lines& lines, std::size_t count, std::uint64_t seed = 1) {
  std::vector<Lines> parts(count);
  for (std::size_t row = 0; row < lines.size(); ++row) parts[row % kCustomers % count].push_back(lines[row]);
  std::mt19937_64 random(seed);
  for (Lines& part : parts) std::ranges::shuffle(part, random);
  return parts;
}

DataFile file_of(const Lines& lines, const testing::Scratch& scratch) {
  std::string text = "id,customer,amount,age,channel,fraud\n";
  for (const std::string& line : lines) text += line;
  return {scratch.write("rows.csv", text)};
}

Packed packed(const Schema& schema, const Lines& lines) { return pack({schema}, file_of(lines, testing::Scratch())); }

Sums sums_of(const Silo& silo) {
  const std::vector<Query> batch = testing::varied_batch(silo.schema());
  std::vector<Question> questions;
  questions.reserve(batch.size());
  for (const Query& query : batch) questions.push_back({&query, 77 + questions.size()});
  Sums sums;
  for (ExactSum& sum : bounded_sums(silo, questions)) sums.push_back(std::move(sum.values));
  return sums;
}

Sums sums_on_one_machine(const Schema& schema, const Lines& lines) {
  return sums_of(Silo(schema, read_dataset(file_of(lines, testing::Scratch()), schema).table, {.key = "key"}));
}

struct Loop {
  Schema schema;
  std::vector<Packed> partitions;
  std::function<void(std::vector<Bytes>&)> meddle = [](std::vector<Bytes>& /*replies*/) {};

  Loop(Schema of, const std::vector<Lines>& parts) : schema(std::move(of)) {
    for (const Lines& part : parts) partitions.push_back(packed(schema, part));
  }

  Loaded load(bool local_fits = true) {
    Pinned pinned{.run = [this](const Bytes& request, std::span<const std::uint32_t> asked) {
      std::vector<Bytes> replies;
      for (const std::uint32_t index : asked)
        replies.insert(replies.begin(), Partition(request, index, partitions[index].rows).reply_to(request));
      meddle(replies);
      return replies;
    }};
    for (const Packed& partition : partitions) pinned.summaries.push_back(partition.summary);
    return take_snapshot({schema}, std::move(pinned), {.key = "key"}, {.stamp = "today"}, local_fits);
  }

  Sums sums() { return sums_of(*load().snapshot.silo); }
  std::string tag() { return load().snapshot.entry.tag; }
};

TEST(Cluster, GivesTheSumsAndFitsOfOneMachineHoweverTheRowsAreDivided) {
  const Lines lines = lines_of(3000);
  for (const Schema& schema : {schema_by("id", ""), schema_by("", "customer"), schema_by("id", "customer")}) {
    const Sums expected = sums_on_one_machine(schema, lines);
    for (const auto& sum : expected) EXPECT_THAT(sum, ::testing::Contains(::testing::Ne(0)));
    for (const std::size_t count : {1, 4, 100}) EXPECT_EQ(Loop(schema, divided(lines, count)).sums(), expected);
  }
}

RC_GTEST_PROP(Cluster, PacksTheSameRowsAlikeInAnyOrder, (std::uint64_t seed, bool by_customer)) {
  const Schema schema = by_customer ? schema_by("", "customer") : schema_by("id", "");
  const Lines lines = lines_of(*rc::gen::inRange(0, 300), seed);
  RC_ASSERT(packed(schema, lines).rows == packed(schema, divided(lines, 1, seed).front()).rows);
}

TEST(Cluster, WithoutRowsAnswersLikeAnEmptyFile) {
  const Schema schema = schema_by("id", "");
  EXPECT_EQ(Loop(schema, {}).sums(), sums_on_one_machine(schema, {}));
}

TEST(Cluster, DrawsOtherLotsInEachPartitionWhereFoldsFollowPositions) {
  const Lines lines = lines_of(2000);
  const Sums sums = Loop(schema_by("", ""), {lines, lines}).sums();
  const Sums whole = sums_on_one_machine(schema_by("", ""), lines);
  constexpr std::int64_t kTwoRows = 2 << 20;
  EXPECT_TRUE(std::ranges::any_of(sums[0], [](std::int64_t cell) { return cell % kTwoRows != 0; }));
  for (std::size_t cell = 0; cell < sums[0].size(); ++cell)
    EXPECT_EQ(sums[0][cell] + sums[1][cell] + sums[2][cell], 2 * (whole[0][cell] + whole[1][cell] + whole[2][cell]));
}

TEST(Cluster, TagsTheRowsAndTheirLayoutOnlyWhereFoldsFollowIt) {
  Lines lines = lines_of(300);
  const auto tag = [&](const std::string& id, std::size_t count) {
    return Loop(schema_by(id, ""), divided(lines, count)).tag();
  };
  EXPECT_EQ(tag("", 2), tag("", 2));
  EXPECT_NE(tag("", 2), tag("", 3));
  const std::string before = tag("id", 2);
  EXPECT_EQ(tag("id", 3), before);
  lines[5] = "5,5,1,40,web,0\n";
  EXPECT_NE(tag("id", 2), before);
}

TEST(Cluster, RefusesAPartitionWhoseRowsChangedAndAsksForANewSnapshot) {
  std::vector<Lines> parts = divided(lines_of(300), 3);
  Loop loop(schema_by("id", ""), parts);
  const Loaded loaded = loop.load();
  EXPECT_FALSE(loaded.spoiled());
  parts[1].pop_back();
  loop.partitions[1] = packed(loop.schema, parts[1]);
  EXPECT_THAT([&] { sums_of(*loaded.snapshot.silo); },
              ThrowsMessage<Error>(HasSubstr("partition 1 was computed again")));
  EXPECT_TRUE(loaded.spoiled());
}

TEST(Cluster, CountsExactlyOneReplyToTheRequestFromEachPartition) {
  Loop loop(schema_by("id", ""), divided(lines_of(300), 3));
  const auto sums = [&] { loop.sums(); };
  loop.meddle = [](auto& replies) { replies.push_back(replies.back()); };
  EXPECT_THAT(sums, ThrowsMessage<Error>(HasSubstr("partition 0 replied twice")));
  loop.meddle = [](auto& replies) { replies.pop_back(); };
  EXPECT_THAT(sums, ThrowsMessage<Error>(HasSubstr("partition 0 did not reply")));
  loop.meddle = [first = Bytes()](auto& replies) mutable {
    if (first.empty()) first = replies.back();
    replies.back() = first;
  };
  EXPECT_THAT(sums, ThrowsMessage<Error>(HasSubstr("partition 0 replied to another request")));
}

TEST(Cluster, HoldsASiloToTheRowsForWhichItsSumsAndFitsAreProved) {
  Loop loop(schema_by("id", ""), std::vector<Lines>(65));
  const auto claim = [&](std::size_t partitions) {
    for (std::size_t i = 0; i < partitions; ++i) loop.partitions[i].summary = to_wire(Summary{.rows = kMostRows});
  };
  claim(1);
  EXPECT_NO_THROW(loop.load());
  claim(64);
  EXPECT_THAT([&] { loop.load(); }, ThrowsMessage<Error>(HasSubstr("leave local_fit out of policy.queries")));
  EXPECT_NO_THROW(loop.load(false));
  claim(65);
  EXPECT_THAT([&] { loop.load(false); }, ThrowsMessage<Error>(HasSubstr("the limit is 8589934592")));
}

TEST(Cluster, RefusesLabelsOfZeroAndMinusOneInDifferentPartitions) {
  Loop loop(schema_by("id", ""), {{"1,1,1,40,web,0\n"}, {"2,2,1,40,web,-1\n"}});
  EXPECT_THAT([&] { loop.load(); }, ThrowsMessage<Error>(HasSubstr("which is genuine and which unlabelled")));
}

TEST(Cluster, GivesEverySpellingOfACustomerOneKey) {
  const testing::Scratch scratch;
  const auto keys = owner_keys({scratch.write("a.csv", "customer,x\n7,1\n7.0,1\n 7 ,1\n8,1\n")}, "customer");
  const auto elsewhere = owner_keys({scratch.write("b.csv", "customer,x\n7.00,1\n")}, "customer");
  EXPECT_THAT(keys, ::testing::ElementsAre(elsewhere[0], elsewhere[0], elsewhere[0], ::testing::Ne(elsewhere[0])));
}

}  // namespace
}  // namespace hanse::cluster
