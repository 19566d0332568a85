// The log verifier on any bytes: it may refuse them with an Error, and must do nothing worse.
#include <cstdlib>
#include <sstream>

#include "common/audit/log.hpp"

namespace {

using namespace hanse;

template <class Step>
void may_refuse(Step step) {
  try {
    step();
  } catch (const Error&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string bytes(data, size);
  std::istringstream text(bytes);
  may_refuse([&] { audit::verify_log(text, std::nullopt, {}); });

  // No mutation gets past the chain and the seals, so what lies behind them is also fed directly.
  std::istringstream lines(bytes);
  audit::Account account;
  for (std::string line; std::getline(lines, line);) {
    may_refuse([&] { ReceiptChecker(std::nullopt).check(decode_receipt(line)); });
    may_refuse([&] {
      const audit::Event event = audit::decode_entry(line).event;
      account.apply(event, 0);
      if (std::holds_alternative<audit::Answered>(event) && account.spent() > account.cap()) std::abort();
    });
  }
  return 0;
}
