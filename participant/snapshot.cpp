#include "participant/snapshot.hpp"

#include <openssl/hmac.h>

#include "common/crypto/openssl.hpp"

namespace hanse {
namespace {

template <class T>
Bytes digest_of(const std::vector<T>& column) {
  return sha256({reinterpret_cast<const char*>(column.data()), column.size() * sizeof(T)});
}

}  // namespace

audit::DataLoaded describe(const Snapshot& snapshot, const Bytes& secret) {
  const Schema& schema = snapshot.silo->schema();
  audit::DataLoaded data;
  if (snapshot.silo->has_stable_folds()) {
    data.folds_by = fmt::format("customer={} id={} mapped={}", schema.customer, schema.id, snapshot.unit_columns);
  }
  Bytes content = "hanse snapshot\n" + sha256(snapshot.stamp) + sha256(data.folds_by) + schema.hash();
  for (const Fold fold : {Fold::train, Fold::validation, Fold::test}) {
    const Table& table = snapshot.silo->fold(fold).table;
    for (const auto& column : table.inputs) content += digest_of(column);
    content += digest_of(table.labels) + digest_of(table.ids) + digest_of(table.customers) + digest_of(table.times) +
               digest_of(table.amounts);
  }
  Bytes tag(SHA256_DIGEST_LENGTH, '\0');
  openssl::require(HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()), openssl::bytes(content),
                        content.size(), reinterpret_cast<unsigned char*>(tag.data()), nullptr) != nullptr,
                   "OpenSSL cannot tag the data");
  data.tag = to_hex(tag);
  return data;
}

}  // namespace hanse
