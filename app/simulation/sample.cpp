#include "app/simulation/sample.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>
#include <random>

#include "common/base/new_files.hpp"
#include "common/model/schema_file.hpp"
#include "common/privacy/random.hpp"

namespace hanse {
namespace {

constexpr std::array kChannels{"shop", "online", "atm", "transfer"};
constexpr std::array kMerchants{"groceries", "fuel", "restaurants", "travel", "electronics", "digital"};
constexpr std::time_t kStart = 1'735'689'600;  // 1 January 2025.
constexpr std::time_t kDay = 86'400;
constexpr std::size_t kDays = 180;
constexpr std::size_t kRowsOfCustomer = 12;

/// How one kind of transaction looks. Amounts, distances and ages are log-normal around these medians.
struct Pattern {
  std::array<double, kChannels.size()> channels;
  std::array<double, kMerchants.size()> merchants;
  double times_usual_amount;
  double km_from_home;
  double account_days;
  double payments_in_last_hour;
  double new_device;  // This and the rest are probabilities.
  double abroad;
  double at_night;
};

constexpr std::array kPatterns{
    Pattern{{55, 28, 9, 8}, {36, 14, 22, 7, 7, 14}, 1, 6, 1500, 0.25, 0.05, 0.04, 0.04},  // Genuine.
    Pattern{{3, 95, 1, 1}, {3, 2, 3, 7, 15, 70}, 0.3, 12, 1200, 3.5, 0.7, 0.35, 0.3},     // Card testing.
    Pattern{{2, 18, 2, 78}, {2, 2, 2, 24, 55, 15}, 14, 10, 500, 0.8, 0.85, 0.1, 0.45},    // Account takeover.
    Pattern{{35, 2, 62, 1}, {8, 30, 7, 10, 43, 2}, 4, 500, 1500, 1.4, 0.05, 0.7, 0.35},   // A cloned card.
};

struct SampleBank {
  std::string_view name;
  std::size_t rows;
  std::array<double, kPatterns.size()> patterns;  // In a thousand rows.
};

constexpr std::array kBanks{SampleBank{"national", 240'000, {995, 3.6, 0.2, 1.2}},
                            SampleBank{"regional", 100'000, {994, 0.3, 5.2, 0.5}},
                            SampleBank{"savings", 20'000, {995, 0.6, 0.6, 3.8}}};

// Fraud moves on: from this day, every bank meets every kind.
constexpr std::size_t kDayOfSpread = 120;
constexpr std::array<double, kPatterns.size()> kPatternsAfterSpread{995, 1.7, 1.7, 1.6};

Schema sample_schema() {
  const auto category = [](const char* name, std::vector<std::string> levels) {
    return Column{name, ColumnKind::category, std::move(levels)};
  };
  return {.columns = {{"amount"},
                      {"times_usual_amount"},
                      category("channel", {kChannels.begin(), kChannels.end()}),
                      category("merchant", {kMerchants.begin(), kMerchants.end()}),
                      {"km_from_home"},
                      {"account_days"},
                      {"payments_last_hour"},
                      {"new_device"},
                      {"abroad"},
                      {"night"}},
          .label = "fraud",
          .positive = "1",
          .id = "id",
          .time = "time",
          .amount = "amount"};
}

constexpr std::string_view kHeader =
    "id,bank,customer,time,amount,times_usual_amount,channel,merchant,km_from_home,account_days,payments_last_hour,"
    "new_device,abroad,night,fraud\n";

std::size_t pick(Random& random, std::span<const double> weights) {
  double place = random.unit() * std::reduce(weights.begin(), weights.end());
  std::size_t index = 0;
  while (index + 1 < weights.size() && (place -= weights[index]) >= 0) ++index;
  return index;
}

std::string rows_of(const SampleBank& bank) {
  Random random = Random::seeded(bank.name);
  std::normal_distribution<double> normal;
  const auto around = [&](double median, double spread) { return median * std::exp(spread * normal(random)); };
  const auto chance = [&](double probability) { return random.unit() < probability ? 1 : 0; };
  std::vector<double> usual_amounts(bank.rows / kRowsOfCustomer);
  std::ranges::generate(usual_amounts, [&] { return around(35, 0.6); });
  std::string csv;
  for (std::size_t row = 0; row < bank.rows; ++row) {
    const std::size_t day = row * kDays / bank.rows;
    const std::size_t kind = pick(random, day < kDayOfSpread ? bank.patterns : kPatternsAfterSpread);
    const Pattern& pattern = kPatterns.at(chance(0.08) == 1 ? 0 : kind);  // Some frauds look like any other payment.
    const std::size_t customer = random() % usual_amounts.size();
    const std::string_view channel = kChannels.at(pick(random, pattern.channels));
    const bool purchase = channel == "shop" || channel == "online";
    const std::string_view merchant = purchase ? kMerchants.at(pick(random, pattern.merchants)) : "";
    const int night = chance(pattern.at_night);
    const std::time_t second = night == 1 ? random() % (kDay / 4) : kDay / 4 + random() % (kDay * 3 / 4);
    const double times_usual = around(pattern.times_usual_amount, 0.85);
    const std::string km = chance(0.07) == 1 ? "" : fmt::format("{:.1f}", around(pattern.km_from_home, 1.4));
    const double account_days = around(pattern.account_days, 0.8);
    const int payments = std::poisson_distribution<>(pattern.payments_in_last_hour)(random);
    const int new_device = chance(pattern.new_device);
    fmt::format_to(std::back_inserter(csv),
                   "{0}-t{1},{0},{0}-c{2},{3:%F %T},{4:.2f},{5:.2f},{6},{7},{8},{9:.0f},{10},{11},{12},{13},{14:d}\n",
                   bank.name, row + 1, customer + 1, fmt::gmtime(kStart + day * kDay + second),
                   usual_amounts[customer] * times_usual, times_usual, channel, merchant, km, account_days, payments,
                   new_device, chance(pattern.abroad), night, kind != 0);
  }
  return csv;
}

}  // namespace

Dataset sample_dataset(Roles roles, const ReadOptions& options) {
  const Schema schema = sample_schema();
  if (!roles.label.empty() && roles.label != schema.label)
    fail("--label needs a data file: name one, or leave both out");
  roles.label = schema.label;
  roles.id = schema.id;
  roles.time = schema.time;
  roles.ignore.insert(roles.ignore.end(), {std::string(kSampleBankColumn), schema.time});
  if (roles.customer.empty()) roles.ignore.emplace_back("customer");
  std::string csv(kHeader);
  for (const SampleBank& bank : kBanks) csv += rows_of(bank);
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  if (!file || std::fwrite(csv.data(), csv.size(), 1, file.get()) != 1 || std::fflush(file.get()) != 0) {
    fail("cannot write the built-in transactions to a temporary file: {}", std::strerror(errno));
  }
  const std::string path = fmt::format("/proc/self/fd/{}", fileno(file.get()));
  Dataset dataset = infer_dataset({.path = path}, roles, options);
  if (dataset.description.starts_with(path)) dataset.description.replace(0, path.size(), "Generated transactions");
  return dataset;
}

void write_sample(const std::filesystem::path& folder) {
  std::vector<NewFile> files{{folder / "schema.toml", to_toml(sample_schema())}};
  for (const SampleBank& bank : kBanks) {
    files.push_back({folder / fmt::format("{}.csv", bank.name), std::string(kHeader) + rows_of(bank)});
  }
  write_new_files(files);
}

}  // namespace hanse
