#include "app/loopback.hpp"

#include <gmock/gmock.h>

#include "common/base/files.hpp"
#include "tests/support/scratch.hpp"

namespace hanse {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Loopback two_banks(const std::filesystem::path& out) {
  const Schema schema{.columns = {{"amount"}}, .label = "fraud", .positive = "1"};
  Table table{.inputs = {{}}};
  for (int row = 0; row < 1000; ++row) {
    table.labels.push_back(row % 10 == 0 ? Label::fraud : Label::genuine);
    table.inputs[0].push_back(row % 10 == 0 ? 50 + row % 7 : row % 60);
  }
  const auto silo = std::make_shared<Silo>(schema, table, FoldRule{.key = "key"});
  return {.sweep = {.schema = schema, .origin = Origin::simulation},
          .banks = {{"south", silo}, {"north", silo}},
          .seed = 1,
          .out = out};
}

TEST(Loopback, RepeatsItselfWithASeedAndLeavesEvidenceButNoSecret) {
  const testing::Scratch folder;
  const auto model_in = [&](const char* name) {
    return to_text(run_on_loopback(two_banks(folder / name)).runs.at(0).model);
  };
  const std::string model = model_in("first");
  EXPECT_EQ(model_in("second"), model);
  std::vector<std::string> files;
  for (const auto& file : std::filesystem::directory_iterator(folder / "first/banks/north"))
    files.push_back(file.path().filename());
  EXPECT_THAT(files, ::testing::UnorderedElementsAre("audit.jsonl", "receipts.jsonl", "authority.crt"));
  EXPECT_THAT(read_file(folder / "first/banks/north/audit.jsonl"), HasSubstr(to_hex(sha256(model))));
}

TEST(Loopback, EndsWithTheErrorOfABankThatCannotStart) {
  const testing::Scratch folder;
  create_directories(folder / "banks");
  folder.write("banks/north", "in the way");
  EXPECT_THAT([&] { run_on_loopback(two_banks(folder.path())); },
              ThrowsMessage<std::exception>(HasSubstr("banks/north")));
}

}  // namespace
}  // namespace hanse
