#include "participant/snapshot.hpp"

#include <openssl/hmac.h>

#include "common/base/printable.hpp"
#include "common/crypto/openssl.hpp"

namespace hanse {
namespace {

template <class T>
Bytes digest_of(const std::vector<T>& column) {
  return sha256({reinterpret_cast<const char*>(column.data()), column.size() * sizeof(T)});
}

Bytes digest_of(const Table& table) {
  Bytes digests;
  for (const auto& column : table.inputs) digests += digest_of(column);
  return sha256(digests + digest_of(table.labels) + digest_of(table.ids) + digest_of(table.customers) +
                digest_of(table.times) + digest_of(table.amounts));
}

Bytes hmac(const Bytes& secret, const Bytes& content) {
  Bytes code(SHA256_DIGEST_LENGTH, '\0');
  openssl::require(HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()), openssl::bytes(content),
                        content.size(), reinterpret_cast<unsigned char*>(code.data()), nullptr) != nullptr,
                   "OpenSSL cannot tag the data");
  return code;
}

}  // namespace

std::string duty_for_ids(const Schema& schema) {
  if (folds_by_position(schema)) return "With no id or customer column, the folds' costs add after each refresh.";
  const bool by_customer = !schema.customer.empty();
  return fmt::format(
      "Every export must spell a {}'s '{}' as all earlier ones did: 123 is not 000123. Hanse cannot check this, and "
      "would count too little as spent.\nIf any changes, give that column a new name in the export and map it under "
      "[data.columns].",
      by_customer ? "customer" : "row", printable(by_customer ? schema.customer : schema.id));
}

audit::DataLoaded identify(const Schema& schema, const Bytes& digest, const Provenance& provenance, FoldRule& rule) {
  const bool by_position = folds_by_position(schema);
  audit::DataLoaded entry;
  if (!by_position) {
    entry.folds_by = fmt::format("customer={} id={} mapped={}", schema.customer, schema.id, provenance.unit_columns);
  }
  const Bytes content = sha256(provenance.stamp) + sha256(entry.folds_by) + schema.hash() + digest;
  entry.tag = to_hex(hmac(rule.key, "hanse snapshot\n" + content));
  // Under one key, lots by position would tie two snapshots together, and one inserted row would shift that tie for
  // all later rows. This key changes exactly when the tag does, which is when the ledger starts to add the folds'
  // costs. It cannot be the tag, which is in the log.
  if (by_position) rule.key = hmac(rule.key, "hanse folds\n" + content);
  return entry;
}

Snapshot take_snapshot(const Schema& schema, Table table, FoldRule rule, const Provenance& provenance) {
  audit::DataLoaded entry = identify(schema, digest_of(table), provenance, rule);
  return {std::make_shared<Silo>(schema, std::move(table), rule), std::move(entry)};
}

}  // namespace hanse
