// Tables in memory and folders of parts give what one CSV file of the same rows gives.
#include <rapidcheck.h>

#include <bit>
#include <cmath>

#include "common/base/files.hpp"
#include "participant/data/folder.hpp"
#include "participant/transactions/transaction_log.hpp"
#include "tests/unit/data/arrow_tables.hpp"
#include "tests/unit/data/files.hpp"

namespace hanse::testing {
namespace {

using std::int32_t, std::int64_t;
using ::testing::HasSubstr;

void expect_same(const Dataset& actual, const Dataset& expected) {
  EXPECT_EQ(actual.schema, expected.schema);
  const Table &got = actual.table, &wanted = expected.table;
  ASSERT_EQ(got.inputs.size(), wanted.inputs.size());
  for (std::size_t input = 0; input < got.inputs.size(); ++input) {
    EXPECT_TRUE(bytes_of(got.inputs[input]) == bytes_of(wanted.inputs[input])) << "input " << input;
  }
  EXPECT_EQ(std::tie(got.labels, got.ids, got.customers, got.times, got.amounts),
            std::tie(wanted.labels, wanted.ids, wanted.customers, wanted.times, wanted.amounts));
}

template <class T>
std::vector<T> both(T first, T second) {
  return {first, second};
}

/// Reads a column x of two rows in several roles, from Arrow and from the CSV cells that it stands for.
void expect_read_as(const StoredColumn& column, ColumnKind kind, const char* first, const char* second) {
  SCOPED_TRACE(column.format);
  Schema schema{.columns = {{"x", kind}}, .label = "y", .positive = "1"};
  ReadOptions options{.texts = {"x"}};
  if (kind == ColumnKind::category) schema.columns[0].levels = {first};
  if (kind == ColumnKind::number) options.numbers = {"x"};
  if (*second != '\0') schema.customer = "x";
  if (*second != '\0' && kind == ColumnKind::timestamp) schema.time = "x";
  const Dataset actual = read_dataset(in_memory({column, stored("y", "c", both<char>(0, 1))}), schema, options);
  const Dataset expected = read(fmt::format("x,y\n{},0\n{},1\n", first, second), schema, {}, options);
  expect_same(actual, expected);
  EXPECT_EQ(actual.texts[0].levels, expected.texts[0].levels);
  if (kind == ColumnKind::number) {
    EXPECT_EQ(bytes_of(actual.numbers[0]), bytes_of(expected.numbers[0]));
  }
}

TEST(Arrow, NumbersOfEveryWidthReadAsTheirDigits) {
  const auto expect = [](const char* format, const auto& values, const char* first, const char* second) {
    expect_read_as(stored("x", format, values), ColumnKind::number, first, second);
  };
  expect("c", both<std::int8_t>(-128, 17), "-128", "17");
  expect("C", both<std::uint8_t>(255, 17), "255", "17");
  expect("s", both<std::int16_t>(-32768, 17), "-32768", "17");
  expect("S", both<std::uint16_t>(65535, 17), "65535", "17");
  expect("i", both(INT32_MIN, 17), "-2147483648", "17");
  expect("I", both(UINT32_MAX, 17U), "4294967295", "17");
  expect("l", both(INT64_MIN, INT64_MAX), "-9223372036854775808", "9223372036854775807");
  expect("L", both(UINT64_MAX, 17UL), "18446744073709551615", "17");
  expect("e", both<std::uint16_t>(0xC100, 0x7BFF), "-2.5", "65504");
  expect("f", both(0.1F, 1.2345678F), "0.1", "1.2345678");
  expect("g", both(100000.0, -0.1), "100000.0", "-0.1");
  expect("g", both<double>(1, NAN), "1", "");
  expect("d:9,2,32", both(-5, 123456), "-0.05", "1234.56");
  expect("d:18,-2,64", both<int64_t>(-5, 1), "-500", "100");
  expect("d:38,18", both<__int128>(-1, __int128{123456} * 10'000'000'000'000'000), "-0.000000000000000001",
         "1234.560000000000000000");
  expect("d:76,1,256", both<std::array<int64_t, 4>>({-15, -1, -1, -1}, {0, 1, 0, 0}), "-1.5", "1844674407370955161.6");
}

TEST(Arrow, FloatsWidenToTheDoubleOfTheirShortestDigits) {
  EXPECT_TRUE(rc::check([](int cents, std::uint32_t bits) {
    const std::vector values{static_cast<float>(cents % 20'000'000) / 100, std::bit_cast<float>(bits & 0xBFFFFFFF)};
    const Dataset data = read_dataset(in_memory({stored("x", "f", values)}), {}, {false, {}, {"x"}});
    for (int row : {0, 1})
      RC_ASSERT(data.numbers[0][row] == std::strtod(fmt::format("{}", values[row]).c_str(), nullptr));
  }));
}

TEST(Arrow, MomentsReadOnTheClockOfTheirZone) {
  const auto expect = [](const char* format, const auto& values, const char* first, const char* second) {
    expect_read_as(stored("x", format, values), ColumnKind::timestamp, first, second);
  };
  constexpr int64_t kSummerTime = 1'711'846'800;  // 2024-03-31 01:00 UTC, when Europe's clocks went forward.
  expect("tdD", both(-1, 19'782), "1969-12-31", "2024-02-29");
  expect("tdm", both<int64_t>(0, 86'400'000), "1970-01-01", "1970-01-02");
  expect("ttm", both(0, 49'500'250), "00:00:00", "13:45:00.250");
  expect("tss:Europe/Berlin", both(kSummerTime - 1, kSummerTime), "2024-03-31 01:59:59+01:00",
         "2024-03-31 03:00:00+02:00");
  expect("tsm:", both<int64_t>(-1, 1'000), "1969-12-31 23:59:59.999", "1970-01-01 00:00:01");
  expect("tsu:-05:30", both<int64_t>(0, 1), "1969-12-31 18:30:00-05:30", "1969-12-31 18:30:00.000001-05:30");
  expect("tsn:UTC", both<int64_t>(0, kSummerTime * 1'000'000'000), "1970-01-01 00:00:00+00:00",
         "2024-03-31 01:00:00+00:00");
}

TEST(Arrow, TextsDictionariesNullsAndOffsetsReadAsTheirCells) {
  const auto expect = [](const StoredColumn& column, const char* first, const char* second) {
    expect_read_as(column, ColumnKind::category, first, second);
  };
  expect(stored_texts("x", {" Köln ", "b"}), "Köln", "b");
  expect(stored_texts<int64_t>("x", {"a", "hidden"}, "\x01"), "a", "");
  expect({"x", "b", 5, {"\x08"}, "", 3}, "true", "false");
  expect({"x", "n", 2}, "", "");
  const std::string views = bytes_of<int32_t>({2, 'a' | 'b' << 8, 0, 0, 13, 0, 1, 2});
  expect({"x", "vu", 2, {views, "", "..thirteen long", bytes_of<int64_t>({0, 15})}}, "ab", "thirteen long");

  StoredColumn coded = stored<std::int8_t>("x", "c", {99, 1, 0});
  coded.offset = 1;
  coded.dictionary = {stored_texts("", {"skipped", "null", "wire"}, "\x05")};
  coded.dictionary[0].offset = 1;
  expect(coded, "wire", "");
  coded.dictionary = {stored("", "g", both(2.5, 17.0))};
  expect_read_as(coded, ColumnKind::number, "17", "2.5");
  expect_read_as(stored_texts("x", {"$1,234.50", "2"}), ColumnKind::number, "\"$1,234.50\"", "2");
}

TEST(Arrow, GivesTheSchemaAndRowsOfCsvInBatchesOfAnySize) {
  constexpr int kRows = 20'000;
  std::vector<int64_t> serial, customer, when, mcc;
  std::vector<double> amount;
  std::vector<std::string> shop, label;
  const auto line = [&](int row) {
    serial.push_back(row * 7919L % kRows);
    customer.push_back(row % 300);
    when.push_back(60L * (row % 60));
    mcc.push_back(5000 + row % 7 * 111);
    amount.push_back(row % 50 == 0 ? NAN : row % 977 / 8.0);
    shop.push_back(fmt::format("s{}", row % 150));
    label.emplace_back(row % 40 == 0 ? "Y" : "N");
    return fmt::format("{},{},1970-01-01 00:{:02},{},{},{},{}", serial[row], customer[row], row % 60, mcc[row],
                       amount[row], shop[row], label[row]);
  };
  const Roles roles{.label = "y", .customer = "c", .time = "t", .behaviour = true};
  const Dataset expected = infer(rows("ref,c,t,mcc,amount,shop,y", line, kRows), roles);
  EXPECT_THAT(expected.description, HasSubstr("left out   \"ref\""));
  for (const int batch : {7, 5'000, kRows}) {
    const DataFile table = in_memory({stored_texts("Y", label), stored("ref", "l", serial), stored("c", "l", customer),
                                      stored("t", "tss:", when), stored("mcc", "l", mcc), stored("amount", "g", amount),
                                      stored_texts("shop", shop), stored("__index_level_0__", "l", mcc)},
                                     batch);
    Dataset actual = infer_dataset(table, roles);
    actual.schema.label = "y";
    expect_same(actual, expected);
  }
  EXPECT_EQ(unreleased, 0);
}

TEST(Arrow, GivesATransactionLog) {
  const DataFile table = in_memory(
      {stored("a", "i", both(17, 4)), stored("d", "tdD", both(19'782, 19'783)), stored("m", "f", both(0.1F, 2.0F))}, 1);
  const auto log = transactions::read_transaction_log(table, {.account = "a", .date = "d", .amount = "m"});
  ASSERT_EQ(log.accounts.size(), 2);
  EXPECT_EQ(log.accounts[1].name, "17");
  EXPECT_EQ(log.transactions[1].day, 19'782);
  EXPECT_EQ(log.transactions[1].amount, 0.1);
}

TEST(Arrow, NamesTheRowAndColumnThatItCannotRead) {
  const StoredColumn label = stored("y", "c", std::vector<char>(10'000));
  std::vector<double> values(10'000, 0.5);
  values.back() = HUGE_VAL;
  DataFile table = in_memory({label, stored("x", "g", values), {"tags", "+l", 10'000}});
  EXPECT_THAT(refusal([&] { infer_dataset(table, {.label = "y"}); }),
              HasSubstr("column \"tags\": the column holds lists"));
  const Roles roles{.label = "y", .ignore = {"tags"}};
  EXPECT_THAT(refusal([&] { infer_dataset(table, roles); }),
              HasSubstr("the table, row 10000, column \"x\": \"inf\" is not a finite"));
  table.format.missing = {"inf"};
  EXPECT_TRUE(std::isnan(infer_dataset(table, roles).table.inputs[0].back()));
  const auto refusal_of = [&](const StoredColumn& column) {
    return refusal([&] { infer_dataset(in_memory({column, label}), {.label = "y"}); });
  };
  EXPECT_THAT(refusal_of(stored<int64_t>("x", "tss:Mars/Olympus", {0})), HasSubstr("unknown time zone"));
  EXPECT_THAT(refusal_of(stored<int64_t>("x", "tss:", {INT64_MAX})), HasSubstr("check the column's unit"));
  EXPECT_THAT(refusal_of(stored<double>("x", "g", {})), HasSubstr("no rows"));
  EXPECT_EQ(unreleased, 0);
}

TEST(Folder, GivesTheRowsOfItsPartsInOrderWithTheirKeys) {
  const Scratch folder;
  for (const auto& [name, text] : {std::pair{"kind=a%2Fb/part-10.csv", "Y;x\n1;3\n"},
                                   {"kind=a%2Fb/part-2.csv", "x,y\n1.5,0\n2,0\n"},
                                   {"kind=a%2Fb/part-1.csv", "x,y\n"},
                                   {"kind=a%2Fb/part-3.csv", ""},
                                   {"kind=a%2Fb/.part-2.csv.crc", "crc"},
                                   {"kind=x/part-1.csv", "x,kind,y\n4,own,0\n"},
                                   {"kind=__HIVE_DEFAULT_PARTITION__/part-1.csv", "x,y\n0,1\n"},
                                   {"_SUCCESS", "{}"}}) {
    write_file(folder / name, text);
  }
  expect_same(infer_dataset({folder.path()}, {.label = "y"}),
              infer("x,kind,y\n0,,1\n1.5,a/b,0\n2,a/b,0\n3,a/b,1\n4,own,0\n"));
}

TEST(Folder, NamesThePartAtFaultAndRefusesWhatIsNoWholeTable) {
  const auto refusal_with = [](const char* name, const char* text) {
    const Scratch folder;
    write_file(folder / "day=1/a.csv", "x,y\n1,0\n");
    write_file(folder / name, text);
    const Schema schema{.columns = {{"x"}, {"day"}}, .label = "y", .positive = "1"};
    return refusal([&] { read_dataset({folder.path()}, schema); });
  };
  EXPECT_THAT(refusal_with("day=2/b.csv", "y,x\n0,1\n0,l\n"), HasSubstr("b.csv, line 3, column \"x\""));
  EXPECT_THAT(refusal_with("day=2/b.csv", "z,y\n1,0\n"), HasSubstr("b.csv has no column \"x\""));
  EXPECT_THAT(refusal_with("day=two/b.csv", "x,y\n1,0\n"), HasSubstr("the folder's value for \"day\", \"two\""));
  EXPECT_THAT(refusal_with("_temporary/0/b.csv", "x,y\n"), HasSubstr("still being written"));
  EXPECT_THAT(refusal_with("_delta_log/0.json", "{}"), HasSubstr("Delta"));
  EXPECT_THAT(refusal([] { list_parts(Scratch().path()); }), HasSubstr("holds no CSV or Parquet file"));
}

TEST(Folder, ItsStampFollowsItsPartsAndNothingElse) {
  const Scratch folder;
  write_file(folder / "day=1/a.csv", "x,y\n1,0\n");
  const std::int64_t first = stamp_of(folder.path());
  folder.write("_SUCCESS", "{}");
  EXPECT_EQ(stamp_of(folder.path()), first);
  write_file(folder / "day=1/b.csv", "x,y\n1,0\n");
  EXPECT_NE(stamp_of(folder.path()), first);
  remove(folder / "day=1/b.csv");
  EXPECT_EQ(stamp_of(folder.path()), first);
  last_write_time(folder / "day=1/a.csv", last_write_time(folder / "day=1/a.csv") - std::chrono::seconds(1));
  EXPECT_NE(stamp_of(folder.path()), first);
}

}  // namespace
}  // namespace hanse::testing
