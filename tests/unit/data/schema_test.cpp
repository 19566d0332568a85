#include <rapidcheck.h>

#include <nlohmann/json.hpp>

#include "common/base/csv_output.hpp"
#include "common/base/settings_file.hpp"
#include "common/model/schema_file.hpp"
#include "participant/data/cut_off.hpp"
#include "tests/unit/data/files.hpp"

namespace hanse::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const Schema kWritten{.columns = {{.name = "a\"\n[[column]]\\", .offset = 1e12 + 0.5},
                                  {"Straße", ColumnKind::category, {"<b>", "it's"}},
                                  {"t", ColumnKind::timestamp}},
                      .label = "y",
                      .positive = "bad",
                      .negative = "good",
                      .time = "t"};

TEST(Schema, SurvivesTomlAndJsonWithAnyText) {
  const Scratch folder;
  EXPECT_EQ(load_schema(folder.write("schema.toml", to_toml(kWritten))), kWritten);
  EXPECT_EQ(nlohmann::json(kWritten).get<Schema>(), kWritten);
}

TEST(Schema, HashFollowsTheOrderOfLevels) {
  Schema changed = kWritten;
  std::swap(changed.columns[1].levels[0], changed.columns[1].levels[1]);
  EXPECT_NE(changed.hash(), kWritten.hash());
}

TEST(Schema, FileIsRefusedWithItsCause) {
  const Scratch folder;
  const std::string start = "label = 'y'\npositive = '1'\n[[column]]\nname = 'x'\nkind = 'category'\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"version = 2\n" + start, "line 1: version is not 1"},
           {"version = 1\n" + start + "level = ['a']", "line 7: column.level is not a known setting"},
           {"version = 1\n" + start + "levels = ['a', 'A']", "repeated level"},
           {"version = 1\n" + start + "[[column]]\nname = 'Y'\nkind = 'number'", "cannot also be an input"},
           {"version = 1\n" + start + "[[column]]\nname = 'z'", "line 7: column.kind is missing"},
       }) {
    const auto path = folder.write(std::to_string(text.size()), text);
    EXPECT_THAT(refusal([&] { load_schema(path); }), HasSubstr(message));
  }
}

TEST(Settings, ReadTypedValuesAndPathsBesideTheFile) {
  const Settings file =
      Settings::parse("n = -1\n[data]\nfile = 'a.csv'\ndecimal = 'comma'\nlevels.k.a = 'b'", "/etc/b.toml");
  const DataFile data = read_data_file(file.table("data"));
  EXPECT_EQ(data.path, "/etc/a.csv");
  EXPECT_EQ(data.format.decimal, Decimal::comma);
  EXPECT_THAT(data.mapping.levels.at("k").at("a"), ElementsAre("b"));
  EXPECT_THAT(refusal([&] { file.finish(); }), HasSubstr("b.toml, line 1: n is not a known setting"));
  EXPECT_THAT(refusal([&] { file.require<unsigned>("n"); }), HasSubstr("n is -1: expected zero or more"));
}

TEST(CsvCell, QuotesTextAndDisarmsFormulas) {
  EXPECT_EQ(csv_cell("a,\"b\""), "\"a,\"\"b\"\"\"");
  EXPECT_EQ(csv_cell("=1+1"), "'=1+1");
  EXPECT_EQ(csv_cell("-2+3"), "'-2+3");
  EXPECT_EQ(csv_cell("-2.5"), "-2.5");
}

TEST(Table, DealingEqualsGatheringEachPartsRows) {
  EXPECT_TRUE(rc::check([] {
    const auto part = *rc::gen::container<std::vector<std::uint16_t>>(rc::gen::inRange<std::uint16_t>(0, 3));
    Table table{.inputs = {{}}};
    std::array<std::vector<std::uint32_t>, 3> positions;
    for (std::uint32_t row = 0; row < part.size(); ++row) {
      table.inputs[0].push_back(static_cast<float>(row));
      table.labels.push_back(Label::genuine);
      table.ids.push_back(row);
      positions[part[row]].push_back(row);
    }
    const auto tables = deal(table, part, 3);
    for (std::size_t index = 0; index < 3; ++index) {
      RC_ASSERT(std::ranges::equal(tables[index].ids, positions[index]));
      RC_ASSERT(tables[index].inputs == gather(table, positions[index]).inputs);
      RC_ASSERT(tables[index].times.empty());
    }
  }));
}

TEST(CutOff, KeepsTheWholeLastDayAndOnlyMatureRows) {
  constexpr std::int64_t kFebruary = 1'706'745'600;  // 2024-02-01 00:00 UTC.
  const Table table{.labels = {Label::fraud, Label::genuine}, .times = {kFebruary, kFebruary - 1}};
  const CutOff until = read_cut_off(Settings::parse("until = 2024-01-31", "a.toml"));
  EXPECT_THAT(mature_rows(table, until, 0).times, ElementsAre(kFebruary - 1));
  EXPECT_THAT(mature_rows(table, {.maturity_days = 1}, kFebruary + 86'399).times, ElementsAre(kFebruary - 1));
  const Table steps{.labels = {Label::fraud}, .times = {7}};
  EXPECT_THAT(refusal([&] { mature_rows(steps, until, 0); }), HasSubstr("holds dates"));
}

}  // namespace
}  // namespace hanse::testing
