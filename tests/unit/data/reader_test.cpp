#include <rapidcheck.h>
#include <zlib.h>

#include <cstdlib>
#include <ctime>

#include "common/base/files.hpp"
#include "participant/data/csv/cells.hpp"
#include "participant/data/csv/csv_file.hpp"
#include "participant/data/csv/short_decimal.hpp"
#include "tests/unit/data/files.hpp"

namespace hanse::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;

const Schema kSchema{
    .columns = {{"x"}, {"kind", ColumnKind::category, {"card", "wire"}}}, .label = "y", .positive = "1"};

std::string refusal_of(std::string_view text) {
  return refusal([&] { read(text, kSchema); });
}

TEST(Reader, GivesTheSameRowsHoweverTheFileWasSaved) {
  for (const std::string_view text : {
           "x,kind,y\n1234.5,card,1\n-2,wire,0\n",
           "\xEF\xBB\xBFx,kind,y\r\n1234.5,card,1\r\n-2,wire,0",
           "x,kind,y\r1234.5,card,1.0\r\r  \r,,\r-2,wire,0.0\r",
           "x;kind;y\n1.234,5;card;true\n-2;wire;FALSE\n",
           "x\tkind\ty\n1\u00a0234,5\tcard\tyes\n\u22122\twire\tno\n",
           " Y | KIND | X \n 1 | Card | 1.2345e3 \n -1 | WIRE | 2- \n",
           "\"x\", \"kind\", \"y\"\n\"$1,234.50\", \"card\", \"1\"\n\"(2)\", \"wire\", \"0\"\n",
           "Report \"Q1, draft\nMade:,today\n\n,x,kind,y\n0,1234.5,card,1\n1,-2,wire,0\n",
           "sep=;\nx;note;kind;y\n1234.5;\"a;\n\"\"b\"\"\";card;1;\n-2;5\" disk;wire;0;\n",
       }) {
    const Table table = read(text, kSchema).table;
    EXPECT_THAT(table.inputs, ElementsAre(ElementsAre(1234.5, -2), ElementsAre(0, 1))) << text;
    EXPECT_THAT(table.labels, ElementsAre(Label::fraud, Label::genuine)) << text;
  }
}

TEST(Reader, MatchesALevelHoweverItsAccentsAreStored) {
  const Schema schema{.columns = {{"x", ColumnKind::category, {"K\u00f6ln"}}}, .label = "y"};
  EXPECT_THAT(read("x,y\nKO\u0308LN,0\nKoln,0\n", schema).table.inputs[0], ElementsAre(0, 1));
}

TEST(Reader, KeepsMissingValuesUnseenLevelsAndUnlabelledRows) {
  const Table table = read("x,kind,y\nNA,cheque,\nNULL,?,NA\n,,0\n", kSchema).table;
  EXPECT_THAT(table.inputs, ElementsAre(ElementsAre(IsNan(), IsNan(), IsNan()), ElementsAre(2, 3, 3)));
  EXPECT_THAT(table.labels, ElementsAre(Label::unlabelled, Label::unlabelled, Label::genuine));
}

TEST(Reader, NamesThePlaceAndCauseOfAFault) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"x,kind,y\n1,\"a\nb\",0\n1o,card,0\n", "rows.csv, line 4, column \"x\": \"1o\" is not"},
           {"x,kind,y\n1,card,0\n2,card\n", "line 3: this row has 2 cells"},
           {"x,kind,y\n1,card,0\n2,\"card,0\n3,wire,1\n", "line 3: a quote opens"},
           {"x,kind,y\n1e39,card,0\n", "beyond the limit"},
           {"x,kind,y\ninf,card,0\n", "not a finite number"},
           {"x,kind,y\n1,card,2\n", "\"2\" is not a known label"},
           {"x,kind,y\n1,card,0\n1,card,-1\n", "both 0 and -1"},
           {"x;kind;y\n1.234;card,x;0\n", "--decimal"},
           {"x;kind;y\n1.5;card;0\n2.5;card;0\n3,5;card;0\n", "line 4"},
           {"x,kind,y\n1,K\xF6ln,0\n", "line 2: this is not UTF-8"},
           {"x,y\n1,0\n", "no column \"kind\""},
           {"x,X,kind,y\n1,1,card,0\n", "more than one column"},
           {"kind,x,y\ncard,1,0\nTotal,1,\n", "line 3: this row holds totals"},
           {"", "no header"},
           {"x,kind,y\n1,\"" + std::string(2 * kMaxRowBytes, 'a'), "line 2: this row is longer"},
           {std::string(2 * kMaxRowBytes, 'a'), "line 1: this row is longer"},
           {"x,kind,y" + std::string(kMaxColumns, ','), "more than 10000 columns"},
       }) {
    EXPECT_THAT(refusal_of(text), HasSubstr(message));
  }
}

TEST(Reader, CountsLinesAcrossStretchesAndQuotedBreaks) {
  const std::string text = rows("x,kind,y\r", [](int row) { return fmt::format("{},\"a\r\n,\"\"b\",0\r", row); });
  const Table table = read(text, kSchema).table;
  ASSERT_EQ(table.size(), 120'000);
  for (std::size_t row = 0; row < table.size(); ++row) ASSERT_EQ(table.inputs[0][row], row);
  EXPECT_THAT(refusal_of(text + "oops,card,0\n"), HasSubstr("line 240002, column \"x\""));
}

TEST(Reader, ReadsGzipAndRefusesItWhenCutShort) {
  const Scratch folder;
  const std::string text = rows("x,kind,y", [](int row) { return fmt::format("{},card,0", row); });
  gzFile packed = gzopen((folder / "rows.gz").c_str(), "w1");
  gzwrite(packed, text.data(), text.size());
  gzclose(packed);
  EXPECT_EQ(read_dataset({folder / "rows.gz"}, kSchema).table.inputs, read(text, kSchema).table.inputs);
  const std::string bytes = read_file(folder / "rows.gz");
  const auto cut = folder.write("cut.gz", bytes.substr(0, bytes.size() - 4));
  EXPECT_THAT(refusal([&] { read_dataset({cut}, kSchema); }), HasSubstr("cut short"));
}

TEST(Reader, MapsABanksOwnWordsOntoTheSchema) {
  Mapping mapping{.columns = {{"x", "Betrag"}, {"y", "Status"}},
                  .fraud = {"Betrug"},
                  .genuine = {"ok", "gut"},
                  .unlabelled = {"offen"},
                  .levels = {{"kind", {{"wire", {"Überweisung"}}}}}};
  const std::string text = "betrag,kind,status\n1,ÜBERWEISUNG,betrug\n2,card,gut\n3,wire,offen\n";
  const Table table = read(text, kSchema, mapping).table;
  EXPECT_THAT(table.inputs, ElementsAre(ElementsAre(1, 2, 3), ElementsAre(1, 0, 1)));
  EXPECT_THAT(table.labels, ElementsAre(Label::fraud, Label::genuine, Label::unlabelled));
  mapping.columns["Art"] = "kind";
  EXPECT_THAT(refusal([&] { read(text, kSchema, mapping); }), HasSubstr("\"Art\", which the schema lacks"));
}

TEST(Reader, ReturnsRolesAndFurtherColumns) {
  const Schema schema{
      .columns = {{"t", ColumnKind::timestamp}}, .label = "y", .customer = "c", .time = "t", .amount = "a"};
  const Dataset data = read("t,c,a,s,y\n2024-02-29T23:30:00-01:00,7,5,0.123456789012,0\n1970-01-01,7.0,,,1\n", schema,
                            {}, {.texts = {"a"}, .numbers = {"s"}});
  EXPECT_THAT(data.table.inputs, ElementsAre(ElementsAre(23, 0), ElementsAre(3, 3)));  // Both are Thursdays.
  EXPECT_THAT(data.table.times, ElementsAre(1709253000, 0));
  EXPECT_EQ(data.table.customers[0], data.table.customers[1]);
  EXPECT_THAT(data.table.amounts, ElementsAre(5, 0));
  EXPECT_THAT(data.texts[0].levels, ElementsAre("5", ""));
  EXPECT_THAT(data.numbers[0], ElementsAre(0.123456789012, IsNan()));
}

TEST(Records, GiveBackAnyCellsThatWereWrittenAndCutOnlyBetweenRows) {
  EXPECT_TRUE(rc::check([] {
    const auto cell = rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab,\"\r\n ")));
    const auto cells = *rc::gen::container<std::vector<std::string>>(cell);
    Records records;
    std::vector<std::size_t> ends{0};
    for (const std::string& text : cells) {
      records.text() += "x,\"";
      for (const char letter : text) records.text().append(letter == '"' ? 2 : 1, letter);
      ends.push_back(records.text().append("\"\r\n").size());
    }
    const auto cut = *rc::gen::inRange<std::size_t>(0, records.text().size() + 1);
    RC_ASSERT(whole_records(records.text().substr(0, cut), ',') == *(std::ranges::upper_bound(ends, cut) - 1));
    records.split(',', 2);
    RC_ASSERT(records.size() == cells.size());
    for (std::size_t row = 0; row < cells.size(); ++row) RC_ASSERT(records.cell(row, 1) == trimmed(cells[row]));
  }));
}

TEST(Cells, ShortDecimalsAreExactlyThoseOfStrtod) {
  EXPECT_TRUE(rc::check([] {
    for (int trial = 0; trial < 50; ++trial) {
      const auto letter =
          rc::gen::resize(100, rc::gen::elementOf(std::string("012345678901234567890123456789...-:/\xFF")));
      const auto cell = *rc::gen::container<std::string>(*rc::gen::resize(100, rc::gen::inRange(1, 17)), letter);
      const std::string padded =
          "9.9,9\xFF"
          "9999999999" +
          cell;
      char* end = nullptr;
      const double expected = std::strtod(cell.c_str(), &end);
      double value = 0;
      RC_ASSERT(read_short_decimal(std::string_view(padded).substr(16), '.', value) == (*end == '\0'));
      RC_ASSERT(*end != '\0' || value == expected);
    }
  }));
}

TEST(Cells, MomentsAreThoseThatStrftimeWrote) {
  EXPECT_TRUE(rc::check([] {
    const std::time_t time = *rc::gen::resize(100, rc::gen::inRange<std::time_t>(0, 3'000'000'000));
    for (const char* form :
         {"%FT%TZ", "%Y/%m/%d %T.250", "%d.%m.%Y %T", "%d/%m/%y %r", "%d-%b-%Y %T", "%B %d, %Y %T %z"}) {
      std::array<char, 64> text{};
      std::strftime(text.data(), text.size(), form, std::gmtime(&time));
      RC_ASSERT(read_moment(text.data()).under<DateOrder>(DateOrder::dmy).value().utc() == time);
    }
  }));
  for (const char* text : {"2023-02-29", "1.2.3", "10.0.0.1", "2024-01-01 25:00", "may"})
    EXPECT_FALSE(read_moment(text).any()) << text;
}

}  // namespace
}  // namespace hanse::testing
