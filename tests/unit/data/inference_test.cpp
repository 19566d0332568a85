#include "participant/data/verdict.hpp"
#include "tests/unit/data/files.hpp"

namespace hanse::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;

constexpr int kLate = 119'000;

/// A column x beside a label and a plain number.
template <class Cell>
std::string file_of(const Cell& cell) {
  return rows("x;z;y", [&](int row) { return fmt::format("{};{};0", cell(row), row % 7); });
}

TEST(Inference, FindsKindsAndLeavesOutIdentifiersButNotAmountsOrTimes) {
  const Dataset data = infer(rows(
      ",ref,serial,customer_id,Amount,step,when,type,void,y",
      [](int row) {
        return fmt::format("{0},R{0},{0},{1},{0},{0},2024-01-01 00:{2:02},{3},,0", row, row % 500, row % 60,
                           row % 2 ? "b" : "a");
      },
      20'000));
  EXPECT_THAT(data.schema.columns,
              ElementsAre(Column{"Amount"}, Column{"step"}, Column{"type", ColumnKind::category, {"a", "b"}},
                          Column{"when", ColumnKind::timestamp}));
  EXPECT_EQ(data.schema.amount, "Amount");
  for (const char* name : {"ref", "serial", "customer_id", "void"}) {
    EXPECT_THAT(data.description, HasSubstr(fmt::format("left out   \"{}\"", name)));
  }
}

TEST(Inference, GivesTheRowsThatItsSchemaReads) {
  const std::string text = rows("t,m,a,y", [](int row) {
    return fmt::format("1/{}/2024,{},{},{}", row / 5000 + 1, row % 9 == 0 ? "" : fmt::format("m{}", row % 150),
                       row % 11, row % 2);
  });
  const Dataset data = infer(text);
  EXPECT_EQ(data.table.inputs, read(text, data.schema).table.inputs);
}

TEST(Inference, ReportsOneBadCellFarDown) {
  const auto text = file_of([](int row) { return row == kLate ? "1O" : std::to_string(row % 3); });
  EXPECT_THAT(refusal([&] { infer(text); }), HasSubstr("line 119002, column \"x\": \"1O\""));
}

TEST(Inference, IsNotFooledByWhatComesFirst) {
  const auto late = [](const char* before, const char* after) {
    return infer(file_of([&](int row) { return row < 100'000 ? before : after; }));
  };
  EXPECT_EQ(late("", "5").table.inputs[0].back(), 5);
  EXPECT_EQ(late("1", "2,5").table.inputs[0].back(), 2.5);
  EXPECT_EQ(late("1.234", "2,5").table.inputs[0].front(), 1234);
  EXPECT_THAT(late("a", "b").schema.columns[0].levels, ElementsAre("a", "b"));
  EXPECT_THAT(late("1", "X").schema.columns[0].levels, ElementsAre("1", "X"));
  EXPECT_EQ(late("01/02/2024", "02/13/2024").table.inputs[1].front(), 1);  // 2 January was a Tuesday.
  const auto placeholder = file_of([](int row) { return row < 100'000 ? "unknown" : fmt::format("{}.5", row); });
  EXPECT_THAT(refusal([&] { infer(placeholder); }), HasSubstr("--missing"));
  EXPECT_EQ(infer(placeholder, {.label = "y"}, {.missing = {"unknown"}}).table.inputs[0].back(), 119'999.5);
}

TEST(Inference, KeepsTheCommonestLevelsEvenIfTheyComeLate) {
  const Dataset data =
      infer(file_of([](int row) { return row < 60'000 ? fmt::format("shop{}", row % 5000) : "mall"; }));
  EXPECT_EQ(data.schema.columns[0].levels.size(), kInferredLevels);
  EXPECT_EQ(data.schema.columns[0].levels[0], "mall");
  const auto accounts = file_of([](int row) { return fmt::format("A{}", row % 20'000); });
  EXPECT_THAT(infer(accounts).schema.columns, ElementsAre(Field(&Column::name, "z")));
}

TEST(Inference, KeepsTheDigitsOfNumbersWithAHugeOffset) {
  const Dataset data = infer("x,y\n1000000000000.25,0\n1000000000003.5,1\n");
  EXPECT_EQ(data.schema.columns[0].offset, 1e12);
  EXPECT_THAT(data.table.inputs[0], ElementsAre(0.25, 3.5));
}

TEST(Inference, RefusesAmbiguousDatesAndNumbersWithUnits) {
  EXPECT_THAT(refusal([] { infer("x,y\n01/02/2024,0\n"); }), HasSubstr("--date-order"));
  const auto text = rows("x,y", [](int row) { return fmt::format("{}.5 EUR,0", row); }, 100);
  EXPECT_THAT(refusal([&] { infer(text); }), HasSubstr("\"0.5 EUR\" is not"));
}

TEST(Inference, LearnsTheOppositeOfAGivenPositiveAndRefusesAThirdLabel) {
  const Roles roles{.label = "y", .positive = "bad"};
  const auto text = rows("x,y", [](int row) { return row < kLate ? "1,bad" : "2,good"; });
  EXPECT_EQ(infer(text, roles).schema.negative, "good");
  EXPECT_THAT(refusal([&] { infer(text + "3,god\n", roles); }), HasSubstr("line 120002"));
  EXPECT_THAT(infer("x,y\n1,0\n2,1\n", {.label = "y", .positive = "0"}).table.labels,
              ElementsAre(Label::fraud, Label::genuine));
}

TEST(Inference, TakesOneSettingForNoHeaderOrAnotherEncoding) {
  EXPECT_THAT(infer("1,5;0\n2,5;1\n", {.label = "2"}, {.header = false}).table.inputs[0], ElementsAre(1.5, 2.5));
  std::string wide = "\xFE\xFF";
  for (const char letter : file_of([](int row) { return row < kLate ? "" : "K\xF6ln"; })) wide.append({'\0', letter});
  EXPECT_THAT(infer(wide, {.label = "y"}, {.encoding = "utf-16"}).schema.columns[0].levels, ElementsAre("Köln"));
  EXPECT_THAT(refusal([&] { infer(wide); }), HasSubstr("--encoding"));
}

TEST(Inference, ReadsNamedCodesAsCategoriesAndAsksAboutOthers) {
  const Dataset data = infer(rows(
      "MCC,count_by_mcc,terminal_id,trade,y",
      [](int row) { return fmt::format("{0},{1},{1},{0},0", 5411 + row % 3 * 200, row % 3); }, 100));
  EXPECT_THAT(data.schema.columns,
              ElementsAre(Column{"count_by_mcc"}, Column{"MCC", ColumnKind::category, {"5411", "5611", "5811"}},
                          Column{"terminal_id", ColumnKind::category, {"0", "1", "2"}}, Column{"trade"}));
  EXPECT_THAT(data.description, ::testing::ContainsRegex("check +\"trade\" .*--category"));
}

TEST(Inference, DescribesFraudAsTheFileSpellsIt) {
  EXPECT_THAT(infer("x,y\n1,N\n2,Y\n").description, HasSubstr("fraud is \"Y\""));
}

TEST(Inference, FollowsTheRolesThatItIsGiven) {
  const Dataset data = infer("c,t,mcc,y\n1,5,5411,0\n2,6,5411.0,1\n",
                             {.label = "Y", .ignore = {"t"}, .categories = {"mcc"}, .customer = "c", .time = "t"});
  EXPECT_THAT(data.schema.columns, ElementsAre(Column{"mcc", ColumnKind::category, {"5411"}}));
  EXPECT_THAT(data.table.times, ElementsAre(5, 6));
  EXPECT_THAT(refusal([] { infer("x,y\n1,0\n", {.label = "y", .ignore = {"w"}}); }), HasSubstr("no column \"w\""));
}

}  // namespace
}  // namespace hanse::testing
