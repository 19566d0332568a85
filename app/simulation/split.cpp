#include "app/simulation/split.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "common/crypto/identity.hpp"

namespace hanse {
namespace {

constexpr double kHeldShare = 0.3;
constexpr std::size_t kDefaultBanks = 3;
constexpr std::size_t kMostSimulatedBanks = 100;
constexpr double kLargestOverSmallest = 10;
constexpr std::size_t kValuesNamed = 5;

/// Uniform on [0, 1) by SplitMix64, and the same for all of a customer's rows.
double lot(const Table& table, std::size_t row, std::uint64_t key) {
  std::uint64_t bits = key + (table.customers.empty() ? row : table.customers[row]) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return static_cast<double>(static_cast<std::int64_t>((bits ^ (bits >> 31)) >> 11)) * 0x1p-53;
}

std::vector<std::uint16_t> labelled_rows_where(const Table& table, auto chosen) {
  std::vector<std::uint16_t> held(table.size());
  for (std::size_t row = 0; row < held.size(); ++row) held[row] = table.labels[row] != Label::unlabelled && chosen(row);
  return held;
}

/// Rows of one moment stay on one side.
std::int64_t first_held_time(const Table& table) {
  std::vector<std::int64_t> times;
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (table.labels[row] != Label::unlabelled) times.push_back(table.times[row]);
  }
  const auto cut = times.end() - static_cast<std::ptrdiff_t>(std::ceil(kHeldShare * times.size()));
  std::ranges::nth_element(times, cut);
  return *cut == std::ranges::min(times) ? *cut + 1 : *cut;
}

std::string numbered_bank(std::size_t bank, std::size_t banks) {
  return fmt::format("bank-{:0{}}", bank + 1, fmt::formatted_size("{}", banks));
}

Partition partition_at_random(const Split& split, std::span<const Dataset> files, Random& random) {
  const std::size_t banks = split.banks.value_or(kDefaultBanks);
  Partition partition{.sources = std::vector<std::string>(banks),
                      .description = split.uneven ? "uneven random shares" : "equal random shares"};
  std::vector<double> ends;
  for (std::size_t bank = 0; bank < banks; ++bank) {
    partition.names.push_back(numbered_bank(bank, banks));
    ends.push_back(split.uneven && bank > 0 ? std::pow(kLargestOverSmallest, bank / (1.0 - banks)) : 1);
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  const double total = ends.back();
  ends.pop_back();
  const std::uint64_t customer_key = random();
  for (const Dataset& file : files) {
    const std::uint64_t key = file.table.customers.empty() ? random() : customer_key;
    auto& bank_of = partition.banks.emplace_back(file.table.size());
    for (std::size_t row = 0; row < bank_of.size(); ++row) {
      const double place = total * lot(file.table, row, key);
      for (const double end : ends) bank_of[row] += end <= place ? 1 : 0;  // A search would mispredict.
    }
  }
  return partition;
}

struct Value {
  std::string text;
  std::size_t rows = 0;
  std::uint16_t bank = 0;
};

std::map<std::string, Value> values_in(std::span<const Dataset> files) {
  std::map<std::string, Value> values;
  for (const Dataset& file : files) {
    const TextColumn& column = file.texts.front();
    std::vector<std::size_t> rows(column.levels.size());
    for (const std::uint32_t code : column.codes) ++rows[code];
    for (std::size_t code = 0; code < rows.size(); ++code) {
      const std::string& text = column.levels[code];
      values.try_emplace(match_key(text), Value{text.empty() ? "(missing)" : text}).first->second.rows += rows[code];
    }
  }
  return values;
}

/// Gives each value, from the commonest, to the bank with the fewest rows, and returns each bank's values.
std::vector<std::vector<std::string>> share_out(std::map<std::string, Value>& values, std::size_t banks) {
  std::vector<Value*> by_size;
  by_size.reserve(values.size());
  for (auto& [key, value] : values) by_size.push_back(&value);
  std::ranges::sort(by_size, std::greater(), &Value::rows);
  std::vector<std::size_t> rows(banks);
  std::vector<std::vector<std::string>> texts(banks);
  for (Value* value : by_size) {
    value->bank = std::ranges::min_element(rows) - rows.begin();
    rows[value->bank] += value->rows;
    texts[value->bank].push_back(value->text);
  }
  return texts;
}

Partition partition_by_column(const Split& split, std::span<const Dataset> files) {
  auto values = values_in(files);
  const std::size_t banks = split.banks.value_or(values.size());
  if (banks > kMostSimulatedBanks) {
    fail("{} has {} values, too many for a bank each: add --banks N to group them", split.column, banks);
  }
  if (banks > values.size()) fail("{} has only {} values, too few for {} banks", split.column, values.size(), banks);
  const auto texts = share_out(values, banks);
  const bool named = std::ranges::all_of(texts, [](auto& own) { return own.size() == 1 && is_safe_name(own[0]); });
  Partition partition{.description = "by " + split.column};
  for (std::size_t bank = 0; bank < banks; ++bank) {
    const auto shown = std::span(texts[bank]).first(std::min(kValuesNamed, texts[bank].size()));
    const std::size_t more = texts[bank].size() - shown.size();
    partition.names.push_back(named ? shown.front() : numbered_bank(bank, banks));
    partition.sources.push_back(named ? ""
                                      : fmt::format("{} = {}{}", split.column, fmt::join(shown, ", "),
                                                    more > 0 ? fmt::format(" and {} more", more) : ""));
  }
  for (const Dataset& file : files) {
    const auto& [levels, codes] = file.texts.front();
    std::vector<std::uint16_t> bank_of(levels.size());
    std::ranges::transform(levels, bank_of.begin(), [&](auto& level) { return values.at(match_key(level)).bank; });
    std::ranges::transform(codes, partition.banks.emplace_back(codes.size()).begin(),
                           [&](std::uint32_t code) { return bank_of[code]; });
  }
  return partition;
}

}  // namespace

HoldOut hold_out(const Table& table, Random& random) {
  const std::uint64_t key = random();
  if (!table.times.empty()) {
    const std::int64_t first = first_held_time(table);
    return {labelled_rows_where(table, [&](std::size_t row) { return table.times[row] >= first; }),
            fmt::format("the latest {:.0f}% of the rows", 100 * kHeldShare)};
  }
  if (!table.customers.empty()) {
    return {labelled_rows_where(table, [&](std::size_t row) { return lot(table, row, key) < kHeldShare; }),
            fmt::format("{:.0f}% of the customers, at random", 100 * kHeldShare)};
  }
  // Selection sampling takes an exact share of each class, so a few frauds cannot all land on one side.
  std::array<double, 2> left{static_cast<double>(std::ranges::count(table.labels, Label::genuine)),
                             static_cast<double>(std::ranges::count(table.labels, Label::fraud))};
  std::array wanted{std::round(kHeldShare * left[0]), std::round(kHeldShare * left[1])};
  const auto selected = [&](std::size_t row) {
    const auto label = static_cast<std::uint8_t>(table.labels[row]);
    const bool taken = lot(table, row, key) * left[label]-- < wanted[label];
    wanted[label] -= static_cast<double>(taken);
    return taken;
  };
  return {labelled_rows_where(table, selected), fmt::format("{:.0f}% of each class, at random", 100 * kHeldShare)};
}

void hide_labels(Table& table, double labelled, Random& random) {
  if (!(labelled > 0 && labelled <= 1)) fail("labelled is {}: it must be above 0 and at most 1", labelled);
  if (labelled == 1) return;
  std::mt19937_64 quick(random());
  for (const Label kind : {Label::genuine, Label::fraud}) {
    auto left = static_cast<std::uint64_t>(std::ranges::count(table.labels, kind));
    auto wanted = static_cast<std::uint64_t>(std::ceil(labelled * static_cast<double>(left)));
    for (Label& label : table.labels) {
      if (label != kind) continue;
      if (quick() % left-- < wanted) {
        --wanted;
      } else {
        label = Label::unlabelled;
      }
    }
  }
}

Split::Split(std::string_view rule, std::optional<std::size_t> bank_count)
    : uneven(rule == "uneven"), column(rule.starts_with("by:") ? rule.substr(3) : ""), banks(bank_count) {
  if (!uneven && column.empty() && !rule.empty() && rule != "random") {
    fail("split is '{}': use random, uneven or by:COLUMN", rule);
  }
  if (banks && (*banks < 1 || *banks > kMostSimulatedBanks)) {
    fail("banks is {}: give 1 to {}", *banks, kMostSimulatedBanks);
  }
}

Partition partition_rows(const Split& split, std::span<const Dataset> files, Random& random) {
  return split.column.empty() ? partition_at_random(split, files, random) : partition_by_column(split, files);
}

}  // namespace hanse
