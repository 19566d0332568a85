// The commands that write something for use elsewhere: a model for another runtime, its card, and the shells' files.
#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/cli/data_flags.hpp"
#include "app/export/card.hpp"
#include "app/export/onnx.hpp"
#include "app/usage/usage.hpp"
#include "common/base/files.hpp"

namespace hanse::cli {
namespace {

void add_export(CLI::App& app) {
  struct Flags {
    std::string model;
    std::string onnx;
    bool overwrite = false;
  };
  const auto flags = std::make_shared<Flags>();
  CLI::App& command = *app.add_subcommand("export", "Write a model, with its feature transforms, for another runtime");
  command.add_option("model", flags->model, "Model file")->required();
  command.add_option("--onnx", flags->onnx, "The ONNX file to write")->type_name("FILE")->required();
  command.add_flag("--overwrite", flags->overwrite, "Replace the file if it exists");
  command.callback([flags] {
    const Model model = load_model(flags->model);
    const OnnxModel exported = to_onnx(model);
    write_file(flags->onnx, exported.bytes,
               {.replace = flags->overwrite, .owner_only = model.origin != Origin::federation});
    fmt::print("{}\nWrote {}\n", exported.description, flags->onnx);
  });
}

void add_card(CLI::App& app) {
  struct Flags {
    std::string model;
    CardSources sources;
    DataFile test;
    std::string out = "card.html";
    bool overwrite = false;
  };
  const auto flags = std::make_shared<Flags>();
  CLI::App& command = *app.add_subcommand("card", "Write a model's card: schema, banks, guarantee, metrics and audit");
  const auto add_path = [&](const char* name, auto& path, const char* help) {
    return command.add_option(name, path, help)->type_name("FILE")->allow_extra_args(false);
  };
  command.add_option("model", flags->model, "Model file")->required();
  add_path("--results", flags->sources.results, "Its job's or simulation's folder; by default the one that it lies in")
      ->type_name("DIR");
  add_path("--log", flags->sources.logs, "A bank's audit.jsonl; repeat it for each bank");
  add_path("--authority", flags->sources.authority, "The authority's certificate; by default the one beside each log");
  add_path("--revocations", flags->sources.revocations, "The authority's revocation list");
  add_path("--receipts", flags->sources.receipts, "Receipts that the coordinator kept; repeat it for each file");
  add_path("--test", flags->test.path, "Labelled rows on which to measure the model exactly");
  add_path("--out", flags->out, "The page to write")->capture_default_str();
  command.add_flag("--overwrite", flags->overwrite, "Replace the page if it exists");
  add_mapping_flag(command, flags->test.mapping);
  add_format_flags(command, flags->test.format);
  command.callback([flags] {
    const std::string text = read_file(flags->model);
    const Origin origin = parse_model(text, flags->model).origin;
    CardSources& sources = flags->sources;
    if (sources.results.empty() && origin != Origin::local) sources.results = results_around(flags->model);
    if (!flags->test.path.empty()) sources.test = flags->test;
    write_file(flags->out, model_card(text, sources),
               {.replace = flags->overwrite, .owner_only = origin != Origin::federation || sources.test.has_value()});
    fmt::print("Wrote {}\n", flags->out);
  });
}

usage::Argument describe(const CLI::Option& option) {
  usage::Argument argument{
      .help = option.get_description(), .usual = option.get_default_str(), .required = option.get_required()};
  for (const std::string& name : option.get_snames()) argument.flags.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) argument.flags.push_back("--" + name);
  if (option.get_items_expected_max() == 0) return argument;
  const std::string type = option.get_type_name().substr(0, option.get_type_name().find(':'));
  // Choices are written as a|b|c, in the value's name or in the help.
  for (const std::string& word : CLI::detail::split(type + " " + argument.help, ' ')) {
    if (word.size() > 1 && word.contains('|')) {
      argument.choices = CLI::detail::split(word.substr(0, word.find_first_of(".,;")), '|');
    }
  }
  argument.value = argument.flags.empty() ? option.get_name(true) : type.empty() ? "VALUE" : type;
  return argument;
}

usage::Command describe(const CLI::App& app, const std::string& path) {
  usage::Command command{app.get_name(), path, app.get_description()};
  for (const CLI::Option* option : app.get_options([](auto* one) { return !one->get_group().empty(); })) {
    (option->nonpositional() ? command.options : command.positionals).push_back(describe(*option));
  }
  for (const CLI::App* inner : app.get_subcommands([](const CLI::App* one) { return !one->get_group().empty(); })) {
    command.commands.push_back(describe(*inner, path + " " + inner->get_name()));
  }
  return command;
}

void add_usage(CLI::App& app) {
  const auto add = [&app](CLI::App& parent, const char* name, const char* help, auto write) {
    parent.add_subcommand(name, help)->callback([&app, write] {
      fmt::print("{}", write(describe(app, app.get_name())));
    });
  };
  CLI::App& completion = *app.add_subcommand("completion", "Print a shell's completion script")->require_subcommand(1);
  add(completion, "bash", "For bash, which loads it with: source <(hanse completion bash)", usage::bash_completion);
  add(completion, "zsh", "For zsh, which loads it with: source <(hanse completion zsh)", usage::zsh_completion);
  add(app, "manual", "Print the manual page, to read with: hanse manual | man -l -", usage::manual_page);
}

}  // namespace

void add_export_commands(CLI::App& app) {
  add_export(app);
  add_card(app);
  add_usage(app);
}

}  // namespace hanse::cli
