#include "participant/data/silo.hpp"

#include <openssl/evp.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>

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

template <class T>
std::uint64_t bits_of(T value) {
  return static_cast<std::uint64_t>(value);
}

// Readers differ in the signs that they give to zero and to a missing value.
std::uint64_t bits_of(float value) {
  return std::isnan(value) ? UINT32_MAX : std::bit_cast<std::uint32_t>(value + 0.0F);
}

// A round of SplitMix64, which is one to one, so a change in a single cell always changes its row's hash.
template <class T>
void mix_in(const std::vector<T>& column, std::span<std::uint64_t> hashes) {
  for (std::size_t row = 0; row < column.size(); ++row) {
    std::uint64_t x = (hashes[row] ^ bits_of(column[row])) + 0x9E3779B97F4A7C15;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    hashes[row] = x ^ (x >> 31);
  }
}

}  // namespace

std::vector<std::uint64_t> row_hashes(const Table& table) {
  std::vector<std::uint64_t> hashes(table.size());
  const auto mix = [&](const auto&... columns) { (mix_in(columns, hashes), ...); };
  mix(table.labels, table.ids, table.customers, table.times, table.amounts);
  std::ranges::for_each(table.inputs, mix);
  return hashes;
}

Table in_canonical_order(Table table) {
  struct Place {
    std::uint64_t customer;
    std::int64_t time;
    std::uint64_t hash;
    std::uint32_t row;
    auto operator<=>(const Place&) const = default;
  };
  std::vector<Place> places;
  places.reserve(table.size());
  for (std::uint32_t row = 0; const std::uint64_t hash : row_hashes(table)) {
    places.push_back(
        {table.customers.empty() ? 0 : table.customers[row], table.times.empty() ? 0 : table.times[row], hash, row});
    ++row;
  }
  if (std::ranges::is_sorted(places)) return table;
  tbb::parallel_sort(places);
  std::vector<std::uint32_t> order(places.size());
  std::ranges::transform(places, order.begin(), &Place::row);
  return gather(table, order);
}

Silo::Silo(Schema schema, Table table, const FoldRule& rule) : schema_(std::move(schema)) {
  if (table.size() > kMostRows) fail("a bank has {} rows, and the limit is {}", table.size(), kMostRows);
  if (unit() == Unit::customer) table = in_canonical_order(std::move(table));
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

const FoldRows& Silo::fold(Fold fold) const {
  if (remote_) fail("this silo's rows are on a cluster, which answers queries and nothing else");
  return folds_.at(static_cast<std::size_t>(fold));
}

}  // namespace hanse
