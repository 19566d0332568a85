#include "coordinator/bank_file.hpp"

#include <nlohmann/json.hpp>

#include "common/base/files.hpp"
#include "common/base/log.hpp"

namespace hanse {
namespace {

constexpr int kBankVersion = 1;
constexpr std::size_t kMostEarlierReceipts = 1000;
constexpr const char* kBank = "bank.json";

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BankBudget, total, delta, spent, left)

BankFile::BankFile(std::filesystem::path folder) : folder_(std::move(folder)) {
  if (folder_.empty() || !exists(folder_ / kBank)) return;
  try {
    const auto json = nlohmann::json::parse(read_file(folder_ / kBank));
    if (json.at("version") != kBankVersion)
      fail("it is of version {}, not {}", json.at("version").dump(), kBankVersion);
    chain_ = parse_chain(json.at("certificate").get<std::string>());
    json.at("budget").get_to(budget_);
  } catch (const std::exception& error) {
    fail("cannot read {}: {}", (folder_ / kBank).string(), error.what());
  }
  if (!exists(folder_ / kReceiptsName)) return;
  for (Receipt& receipt : read_receipts(folder_ / kReceiptsName)) set(std::move(receipt));
  receipt_changed_ = false;
}

void BankFile::set(Chain chain) {
  const std::lock_guard lock(mutex_);
  chain_ = std::move(chain);
  bank_changed_ = true;
}

void BankFile::set(const BankBudget& budget) {
  for (const double figure : {budget.total, budget.delta, budget.spent, budget.left}) {
    if (!std::isfinite(figure)) fail("the bank's budget is not a number");
  }
  const std::lock_guard lock(mutex_);
  budget_ = budget;
  bank_changed_ = true;
}

void BankFile::set(Receipt receipt) {
  const std::lock_guard lock(mutex_);
  if (receipt_ && receipt_->head == receipt.head) return;
  if (receipt_ && (receipt_->by_coordinator || receipt.entries <= receipt_->entries)) {
    earlier_receipts_.push_back(encode(*receipt_));
    if (earlier_receipts_.size() > kMostEarlierReceipts) earlier_receipts_.pop_front();
  }
  receipt_ = std::move(receipt);
  receipt_changed_ = true;
}

Chain BankFile::chain() const {
  const std::lock_guard lock(mutex_);
  return chain_;
}

BankBudget BankFile::budget() const {
  const std::lock_guard lock(mutex_);
  return budget_;
}

Witness BankFile::witness(const Credentials& coordinator) {
  const std::lock_guard lock(mutex_);
  if (!receipt_) return {};
  if (!receipt_->by_coordinator) {
    receipt_ = countersign(*receipt_, coordinator);
    receipt_changed_ = true;
  }
  return {encode(*receipt_)};
}

void BankFile::save() try {
  const std::lock_guard lock(mutex_);
  if (folder_.empty() || chain_.empty()) return;
  if (bank_changed_) {
    const nlohmann::json json{{"version", kBankVersion}, {"certificate", to_pem(chain_)}, {"budget", budget_}};
    write_file(folder_ / kBank, json.dump(2) + "\n", {.replace = true});
  }
  bank_changed_ = false;
  if (receipt_changed_) {
    std::string lines;
    for (const std::string& line : earlier_receipts_) lines.append(line).push_back('\n');
    write_file(folder_ / kReceiptsName, lines + encode(*receipt_) + "\n", {.replace = true});
  }
  receipt_changed_ = false;
} catch (const Error& error) {
  log_warning("bank not saved", {{"reason", error.what()}});
}

}  // namespace hanse
