#include "app/attack/attack.hpp"
#include "app/cli/commands.hpp"
#include "common/audit/findings.hpp"

namespace hanse::cli {
namespace {

void add_attack(CLI::App& group) {
  struct Flags {
    attack::Options options;
    std::string out = "attack.html";
    bool overwrite = false;
  };
  const auto flags = std::make_shared<Flags>();
  auto& command = *group.add_subcommand(
      "attack", "Attack the gate on synthetic silos, and bound ε from below. Exits with 0 only without a violation");
  command.option_defaults()->always_capture_default();
  command.add_option("--epsilon", flags->options.epsilon, "The ε of each answer");
  command.add_option("--delta", flags->options.delta, "The δ of each Gaussian answer");
  command.add_option("--trials", flags->options.trials, "How many answers are counted on each silo of a case");
  command.add_option("--seed", flags->options.seed, "Repeat an attack exactly (default: secret noise)");
  command.add_option("--out", flags->out, "The page to write");
  command.add_flag("--overwrite", flags->overwrite, "Replace the page if it exists");
  command.callback([flags] {
    if (!flags->overwrite && std::filesystem::exists(flags->out)) {
      fail("{} already exists: move it away, choose another --out or add --overwrite", flags->out);
    }
    const attack::Outcome outcome = attack::run(flags->options);
    fmt::print("{}", to_text(outcome));
    write_file(flags->out, to_page(outcome), {.replace = flags->overwrite});
    fmt::print("Wrote {}\n", flags->out);
    if (outcome.violations() > 0) fail("the gate revealed more than it charged: do not use this build");
  });
}

}  // namespace

void add_audit_commands(CLI::App& app) {
  struct Flags {
    audit::Evidence evidence;
    std::string out = "statement.html";
    bool overwrite = false;
  };
  const auto flags = std::make_shared<Flags>();
  CLI::App& group = *app.add_subcommand("audit", "Check a bank's log or the gate, offline")->require_subcommand(1);
  add_attack(group);

  auto* verify =
      group.add_subcommand("verify", "Check chain, signatures and spending. Exits with 0 only for an intact log");
  verify->callback([flags] { fmt::print("{}", to_text(audit::examine(flags->evidence))); });

  auto* report = group.add_subcommand("report", "Verify the log and write a printable statement");
  report->add_option("--out", flags->out, "The page to write")->capture_default_str();
  report->add_flag("--overwrite", flags->overwrite, "Replace the page if it exists");
  report->callback([flags] {
    write_file(flags->out, audit::statement_page(flags->evidence), {.replace = flags->overwrite});
    fmt::print("Wrote {}\n", flags->out);
  });

  using Paths = std::vector<std::string>;
  for (auto* command : {verify, report}) {
    const auto add_path = [&](const char* name, std::filesystem::path& path, const char* help) {
      return command->add_option_function<std::string>(name, [&path](const std::string& text) { path = text; }, help);
    };
    add_path("LOG", flags->evidence.log, "A bank's audit.jsonl")->required();
    add_path("--authority", flags->evidence.authority,
             "The authority's certificate; by default the one beside the log");
    add_path("--revocations", flags->evidence.revocations, "The authority's revocation list");
    const auto keep = [flags](const Paths& paths) { flags->evidence.receipts.assign(paths.begin(), paths.end()); };
    command->add_option_function<Paths>("--receipts", keep, "Files of receipts that the coordinator kept");
  }
}

}  // namespace hanse::cli
