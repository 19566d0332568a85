#include "common/model/schema_file.hpp"

#include "common/base/settings_file.hpp"

namespace hanse {
namespace {

constexpr int kSchemaVersion = 1;

std::string optional_setting(std::string_view key, const std::string& value, std::string_view comment) {
  return fmt::format("# {}\n{}{} = {}\n", comment, value.empty() ? "# " : "", key, toml_string(value));
}

std::string column_toml(const Column& column) {
  std::string text =
      fmt::format("\n[[column]]\nname = {}\nkind = \"{}\"\n", toml_string(column.name), name_of(column.kind));
  if (column.offset != 0) text += fmt::format("offset = {:.17e}\n", column.offset);
  if (column.kind != ColumnKind::category) return text;
  std::string levels;
  for (const std::string& level : column.levels) levels += (levels.empty() ? "" : ", ") + toml_string(level);
  return text + fmt::format("levels = [{}]{}\n", levels, levels.empty() ? "  # List the values that count." : "");
}

Column read_column(const Settings& table) {
  Column column{.name = table.require<std::string>("name"), .kind = table.require<ColumnKind>("kind")};
  table.read("levels", column.levels);
  table.read("offset", column.offset);
  return column;
}

}  // namespace

std::string to_toml(const Schema& schema) {
  std::string text = fmt::format(
      "# The columns that the consortium agrees on. Every bank and the coordinator use this same file.\n"
      "version = {}\n\n"
      "# The column that says whether a row is fraud, and how fraud is spelled there.\n"
      "label = {}\npositive = {}\n",
      kSchemaVersion, toml_string(schema.label), toml_string(schema.positive));
  text += optional_setting("negative", schema.negative, "How genuine is spelled, unless it is 0, false, no or -1.");
  text += "\n" + optional_setting("id", schema.id, "An unchanging row id, which keeps a row in its fold after edits.");
  text += optional_setting("customer", schema.customer, "With this, the guarantee covers all of a customer's rows.");
  text += optional_setting("time", schema.time, "When the row happened. A date cut-off needs it.");
  text += optional_setting("amount", schema.amount, "The money at stake, for the value of the fraud caught.");
  text +=
      "\n# What a model may use. A kind is \"number\", \"category\" or \"timestamp\" (its hour and weekday).\n"
      "# Take a category's levels from a code list and not from a bank's rows. Any further value counts as \"other\".\n"
      "# A number that varies only after its sixth digit needs an `offset`, which is subtracted from it.\n";
  for (const Column& column : schema.columns) text += column_toml(column);
  for (const Behaviour& feature : schema.features) text += to_toml(feature);
  return text;
}

Schema load_schema(const std::filesystem::path& path) {
  const Settings file = Settings::load(path);
  if (file.require<int>("version") != kSchemaVersion) {
    file.reject("version", fmt::format("is not {}, the one that this program reads", kSchemaVersion));
  }
  Schema schema{.label = file.require<std::string>("label"), .positive = file.require<std::string>("positive")};
  file.read("negative", schema.negative);
  file.read("id", schema.id);
  file.read("customer", schema.customer);
  file.read("time", schema.time);
  file.read("amount", schema.amount);
  for (const Settings& table : file.require<std::vector<Settings>>("column"))
    schema.columns.push_back(read_column(table));
  schema.features = read_behaviours(file);
  file.finish();
  try {
    schema.validate();
  } catch (const Error& error) {
    fail("{}: {}", path.string(), error.what());
  }
  return schema;
}

void require_levels(const Schema& schema) {
  for (const Column& column : schema.columns) {
    if (column.kind == ColumnKind::category && column.levels.empty())
      fail("the schema's category '{}' has no levels: list those that the banks agree on, or remove it", column.name);
  }
}

}  // namespace hanse
