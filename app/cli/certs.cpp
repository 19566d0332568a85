#include "app/cli/commands.hpp"
#include "certs/files.hpp"

namespace hanse::cli {
namespace {

struct CertsFlags {
  std::string input;
  std::string name = "consortium";
  std::string role = "bank";
  std::string authority = "authority";
  std::string trusted;
  std::string revocations;
  std::string key;
  std::string out;
  int days = static_cast<int>(Validity{}.length.count());
  int authority_days = static_cast<int>(kAuthorityLife.count());
  bool new_key = false;

  certs::Issue issue() const {
    return {authority, out, parse_name<Role>(role, "--role"), {.length = std::chrono::days(days)}, new_key};
  }
};

}  // namespace

void add_certs_commands(CLI::App& app) {
  CLI::App& group = *app.add_subcommand("certs", "The consortium's certificates")->require_subcommand(1);
  const auto flags = std::make_shared<CertsFlags>();
  const auto add = [&](const char* name, const char* help, std::string (*step)(const CertsFlags&)) {
    return group.add_subcommand(name, help)->callback([flags, step] { fmt::print("{}", step(*flags)); });
  };

  auto* create = add("create", "Make the consortium's authority", [](const CertsFlags& f) {
    return certs::create(f.authority, f.name, {.length = std::chrono::days(f.authority_days)});
  });
  create->add_option("--name", flags->name, "The consortium's name")->capture_default_str();
  create->add_option("--out", flags->authority, "The authority's folder")->capture_default_str();
  create->add_option("--days", flags->authority_days, "How long it lasts")->capture_default_str();

  auto* request = add("request", "Make a key, which stays here, and a request to send to the authority",
                      [](const CertsFlags& f) { return certs::request({f.name, f.issue().role}, f.out, f.key); });
  request->add_option("NAME", flags->name, "The member's name")->required();
  request->add_option("--out", flags->out, "The folder for NAME.key and NAME.csr; by default this one");
  request->add_option("--key", flags->key, "Use this key and make none");

  auto* sign =
      add("sign", "Sign a member's request", [](const CertsFlags& f) { return certs::sign(f.input, f.issue()); });
  sign->add_option("REQUEST", flags->input, "The member's NAME.csr")->required();

  auto* endorse = add("endorse", "Admit a member's corporate certificate",
                      [](const CertsFlags& f) { return certs::endorse(f.input, f.name, f.issue()); });
  endorse->add_option("CHAIN", flags->input, "The corporate certificate followed by its issuers, in PEM")->required();
  endorse->add_option("--name", flags->name, "The member's name")->required();

  auto* renew = add("renew", "Extend a certificate, with the same key",
                    [](const CertsFlags& f) { return certs::renew(f.input, f.issue()); });
  renew->add_option("CERTIFICATE", flags->input, "Replaced, unless --out is given")->required();

  auto* revoke = add("revoke", "Add to the revocation list",
                     [](const CertsFlags& f) { return certs::revoke(f.authority, f.input); });
  revoke->add_option("MEMBER", flags->input, "A name, or a certificate to revoke that key alone")->required();

  auto* show = add("show", "Print and check a certificate or request",
                   [](const CertsFlags& f) { return certs::show(f.input, f.trusted, f.revocations); });
  show->add_option("FILE", flags->input)->required();
  auto* trusted = show->add_option("--authority", flags->trusted, "The authority's folder or certificate");
  show->add_option("--revocations", flags->revocations, "A revocation list")->needs(trusted);

  for (auto* command : {request, sign, endorse})
    command->add_option("--role", flags->role, choices_of<Role>())->capture_default_str();
  for (auto* command : {sign, endorse})
    command->add_flag("--new-key", flags->new_key, "The member already has a certificate for another key");
  for (auto* command : {sign, endorse, renew, revoke}) {
    command->add_option("--authority", flags->authority, "The authority's folder")->capture_default_str();
  }
  for (auto* command : {sign, endorse, renew}) {
    command->add_option("--out", flags->out, "The certificate to write; by default beside the input");
    command->add_option("--days", flags->days, "How long it lasts")->capture_default_str();
  }
}

}  // namespace hanse::cli
