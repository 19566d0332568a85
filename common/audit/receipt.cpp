#include "common/audit/receipt.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

namespace hanse {
namespace {

using Json = nlohmann::ordered_json;
using ParsedJson = nlohmann::json;  // As for a log's entries, so that one parser is compiled.

constexpr int kVersion = 1;
constexpr std::size_t kMostBytes = 1 << 16;
constexpr std::size_t kMostSigners = 64;

Json json_of(const Signature& signature) {
  return {{"signature", to_hex(signature.value)}, {"chain", signature.chain}};
}

Signature signature_of(const ParsedJson& json) {
  return {json.at("chain").get<std::string>(), from_hex(json.at("signature").get<std::string>())};
}

}  // namespace

std::string statement(const Receipt& receipt, Role role) {
  return fmt::format("hanse receipt {}\n{}\n{}\n{}\n{}\n{}\n", kVersion, name_of(role), receipt.bank, receipt.entries,
                     receipt.head, to_text(receipt.time));
}

Receipt countersign(Receipt receipt, const Credentials& coordinator) {
  receipt.by_coordinator = {to_pem(coordinator.chain), coordinator.key.sign(statement(receipt, Role::coordinator))};
  return receipt;
}

std::string encode(const Receipt& receipt) {
  Json json{{"version", kVersion},  {"bank", receipt.bank},          {"entries", receipt.entries},
            {"head", receipt.head}, {"time", to_text(receipt.time)}, {"by_bank", json_of(receipt.by_bank)}};
  if (receipt.by_coordinator) json["by_coordinator"] = json_of(*receipt.by_coordinator);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Receipt decode_receipt(std::string_view line) try {
  if (line.size() > kMostBytes) fail("a receipt has {} bytes, and the limit is {}", line.size(), kMostBytes);
  const auto json =
      ParsedJson::parse(line, [](int depth, ParsedJson::parse_event_t, ParsedJson&) { return depth < 4; });
  if (json.at("version") != kVersion) fail("a receipt is not of version {}: use a newer Hanse", kVersion);
  Receipt receipt{.bank = json.at("bank").get<std::string>(),
                  .entries = json.at("entries").get_ref<const ParsedJson::number_unsigned_t&>(),
                  .head = to_hex(from_hex(json.at("head").get<std::string>())),
                  .time = parse_moment(json.at("time").get<std::string>()),
                  .by_bank = signature_of(json.at("by_bank"))};
  check_name(receipt.bank, "a receipt's bank");
  if (json.contains("by_coordinator")) receipt.by_coordinator = signature_of(json["by_coordinator"]);
  return receipt;
} catch (const ParsedJson::exception& error) {
  fail("a receipt is damaged: {}", error.what());
}

std::vector<Receipt> read_receipts(const std::filesystem::path& path) {
  return parse_file(path, [](const std::string& text) {
    std::vector<Receipt> receipts;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines >> std::ws, line);) receipts.push_back(decode_receipt(line));
    return receipts;
  });
}

const ReceiptChecker::Signer& ReceiptChecker::signer(const std::string& chain) {
  if (const auto known = signers_.find(chain); known != signers_.end()) return known->second;
  if (signers_.size() >= kMostSigners) signers_.clear();
  const Chain parsed = parse_chain(chain);
  Signer found{parsed.front(), {.from = parsed.front().not_before(), .until = parsed.front().not_after()}};
  if (trust_) {
    found.standing = trust_->standing(parsed);
  } else {
    for (const Certificate& one : parsed)
      found.standing.identity = one.claimed_identity().value_or(found.standing.identity);
  }
  return signers_.emplace(chain, std::move(found)).first->second;
}

void ReceiptChecker::check(const Receipt& receipt) {
  const auto signed_as = [&](Role role, const Signature& signature) {
    const auto& [certificate, standing] = signer(signature.chain);
    if (standing.identity.role != role || (role == Role::bank && standing.identity.name != receipt.bank)) {
      fail("the {}'s signature for {} was made by the {} {}", name_of(role), receipt.bank,
           name_of(standing.identity.role), standing.identity.name);
    }
    if (!certificate.verifies(statement(receipt, role), signature.value))
      fail("the {}'s signature is wrong", name_of(role));
    return standing;
  };
  const auto bank = signed_as(Role::bank, receipt.by_bank);
  if (receipt.time < bank.from || receipt.time > bank.until) {
    fail("it was signed at {}, but the certificate was good from {} until {}{}", to_text(receipt.time),
         to_text(bank.from), to_text(bank.until), bank.revoked ? " and is revoked" : "");
  }
  if (receipt.by_coordinator) signed_as(Role::coordinator, *receipt.by_coordinator);
}

}  // namespace hanse
