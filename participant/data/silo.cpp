#include "participant/data/silo.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <memory>
#include <numeric>

#include "common/protocol/query.hpp"

namespace hanse {
namespace {

struct Lots {
  std::vector<std::uint16_t> folds;
  std::vector<std::uint32_t> tokens;
};

// AES of a row's unit, or of its position where `units` is empty, gives both its fold and its token.
Lots draw_lots(std::span<const std::uint64_t> units, std::size_t rows, const FoldRule& rule) {
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> cipher(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  const Bytes key = sha256(rule.key);
  bool working = EVP_EncryptInit(cipher.get(), EVP_aes_256_ecb(), reinterpret_cast<const unsigned char*>(key.data()),
                                 nullptr) == 1;
  Lots lots{std::vector<std::uint16_t>(rows), std::vector<std::uint32_t>(rows)};
  std::array<std::array<std::uint64_t, 2>, 1024> blocks{};
  for (std::size_t first = 0; working && first < rows; first += blocks.size()) {
    const std::size_t count = std::min(blocks.size(), rows - first);
    for (std::size_t i = 0; i < count; ++i) blocks[i] = {units.empty() ? first + i : units[first + i], 0};
    auto* bytes = reinterpret_cast<unsigned char*>(blocks.data());
    int size = static_cast<int>(count * sizeof(blocks[0]));
    working = EVP_EncryptUpdate(cipher.get(), bytes, &size, bytes, size) == 1;
    for (std::size_t i = 0; i < count; ++i) {
      const double lot = static_cast<double>(static_cast<std::int64_t>(blocks[i][0] >> 11)) * 0x1p-53;
      lots.folds[first + i] = static_cast<int>(lot < rule.validation + rule.test) + static_cast<int>(lot < rule.test);
      lots.tokens[first + i] = static_cast<std::uint32_t>(blocks[i][1]);
    }
  }
  if (!working) fail("OpenSSL cannot run AES-256");
  return lots;
}

Table by_customer(const Table& table) {
  std::vector<std::uint32_t> order(table.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t row) { return table.customers[row]; });
  return gather(table, order);
}

}  // namespace

Silo::Silo(Schema schema, Table table, const FoldRule& rule) : schema_(std::move(schema)) {
  if (table.size() > kMostRows) fail("a bank has {} rows, and the limit is {}", table.size(), kMostRows);
  if (unit() == Unit::customer) table = by_customer(table);
  Lots lots = draw_lots(unit() == Unit::customer ? table.customers : table.ids, table.size(), rule);
  for (std::size_t row = 1; row < table.customers.size(); ++row) {
    if (table.customers[row] == table.customers[row - 1]) lots.tokens[row] = lots.tokens[row - 1] + 0x9E3779B9U;
  }
  for (std::size_t fold = 0; fold < folds_.size(); ++fold) {
    folds_[fold].tokens.reserve(std::ranges::count(lots.folds, fold));
  }
  for (std::size_t row = 0; row < table.size(); ++row) folds_[lots.folds[row]].tokens.push_back(lots.tokens[row]);
  std::vector<Table> parts = deal(std::move(table), lots.folds, folds_.size());
  for (std::size_t fold = 0; fold < folds_.size(); ++fold) folds_[fold].table = std::move(parts[fold]);
}

}  // namespace hanse
