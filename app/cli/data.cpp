#include <fmt/core.h>

#include <iostream>

#include "app/cli/commands.hpp"
#include "app/cli/data_flags.hpp"
#include "common/base/files.hpp"
#include "common/base/settings_file.hpp"
#include "common/model/schema_file.hpp"
#include "participant/score_file.hpp"

namespace hanse::cli {
namespace {

constexpr const char* kFormatGroup = "File format (worked out from the file unless given)";

template <class Enum>
void add_choice(CLI::App& command, const std::string& flag, std::optional<Enum>& value, const std::string& help) {
  const auto parse = [&value, flag](const std::string& word) { value = parse_name<Enum>(word, flag); };
  command.add_option_function<std::string>(flag, parse, help)->type_name(choices_of<Enum>())->group(kFormatGroup);
}

void add_schema(CLI::App& app) {
  struct Flags {
    DataFile data;
    Roles roles;
    std::string out;
  };
  const auto flags = std::make_shared<Flags>();
  CLI::App& command = *app.add_subcommand("schema", "Draft the shared schema from a bank's file, for review");
  command.add_option("data", flags->data.path, kDataHelp)->required();
  command.add_option("--out", flags->out, "Write the draft to this new file, and not to standard output");
  add_role_flags(command, flags->roles);
  add_mapping_flag(command, flags->data.mapping);
  add_format_flags(command, flags->data.format);
  command.callback([flags] {
    const Dataset dataset = infer_dataset(flags->data, flags->roles);
    const std::string draft = to_toml(draft_of(dataset.schema));
    fmt::print(stderr, "{}The draft takes no level or offset from the rows: the consortium fills them in.\n",
               dataset.description);
    flags->out.empty() ? fmt::print("{}", draft) : write_file(flags->out, draft);
  });
}

void add_score(CLI::App& app) {
  struct Flags {
    std::string model;
    DataFile data;
    std::vector<std::string> keep;
    int reasons = 0;
  };
  const auto flags = std::make_shared<Flags>();
  CLI::App& command = *app.add_subcommand("score", "Write each row's probability of fraud as CSV");
  command.add_option("model", flags->model, "Model file")->required();
  command.add_option("data", flags->data.path, kDataHelp)->required();
  add_list(command, "--keep", flags->keep, "Columns to copy in front of the score, such as an id");
  command
      .add_flag(fmt::format("--reasons{{{}}}", kUsualReasons), flags->reasons,
                "Add the inputs that raise each row's score most; --reasons=N for another number")
      ->check(CLI::Range(0, static_cast<int>(kMostReasons)));
  add_mapping_flag(command, flags->data.mapping);
  add_format_flags(command, flags->data.format);
  command.callback(
      [flags] { score_file(load_model(flags->model), flags->data, flags->keep, std::cout, flags->reasons); });
}

}  // namespace

void add_format_flags(CLI::App& command, CsvFormat& format) {
  command.add_option("--encoding", format.encoding, "Such as cp1252 or utf-16; the default is UTF-8")
      ->group(kFormatGroup);
  command.add_option("--separator", format.separator, "One character, or tab")->group(kFormatGroup);
  add_choice(command, "--decimal", format.decimal, "The decimal mark");
  add_choice(command, "--date-order", format.date_order, "Whether 01/02/2024 starts with its day or its month");
  command.add_option("--skip-lines", format.skip_lines, "Lines above the header")->group(kFormatGroup);
  command.add_flag_callback(
             "--no-header", [&format] { format.header = false; }, "The columns are named 1, 2, 3...")
      ->group(kFormatGroup);
  add_list(command, "--missing", format.missing, "Further spellings of a missing value")->group(kFormatGroup);
}

void add_mapping_flag(CLI::App& command, Mapping& mapping) {
  const auto load = [&mapping](const std::string& path) {
    const Settings file = Settings::load(path);
    mapping = read_mapping(file);
    file.finish();
  };
  command.add_option_function<std::string>("--mapping", load, "TOML file with this bank's own names and spellings")
      ->type_name("FILE");
}

void add_role_flags(CLI::App& command, Roles& roles) {
  const auto add = [&](const char* flag, auto& value, const char* help) {
    return command.add_option(flag, value, help)->type_name("COL")->group("Columns");
  };
  add("--label", roles.label, "The column that marks fraud; an empty cell means unlabelled");
  add("--positive", roles.positive, "How fraud is spelled there, unless it is 1, true or yes")->type_name("VALUE");
  add_list(command, "--ignore", roles.ignore, "Columns that the model must not use")->group("Columns");
  add_list(command, "--category", roles.categories, "Columns to read as categories, such as numeric codes")
      ->group("Columns");
  add("--id", roles.id, "An unchanging row id");
  add("--customer", roles.customer, "Protect all of a customer's rows together");
  add("--time", roles.time, "When each row happened");
  add("--amount", roles.amount, "The money at stake; by default a column named like it");
  command.add_flag("--behaviour", roles.behaviour, "Add the usual features of a customer's history")->group("Columns");
  const auto load = [&roles](const std::string& path) {
    const Settings file = Settings::load(path);
    roles.features = read_behaviours(file);
    file.finish();
  };
  command.add_option_function<std::string>("--features", load, "TOML file with a [[feature]] for each further feature")
      ->type_name("FILE")
      ->group("Columns");
}

void add_data_commands(CLI::App& app) {
  add_schema(app);
  add_score(app);
}

}  // namespace hanse::cli
