#include "participant/daemon.hpp"

#include <malloc.h>

#include <algorithm>
#include <thread>

#include "common/base/log.hpp"
#include "common/base/pause.hpp"
#include "common/net/exchange.hpp"
#include "participant/data/folder.hpp"
#include "participant/data/reader.hpp"

namespace hanse {
namespace {

constexpr std::chrono::milliseconds kFirstRetry{100};
constexpr std::chrono::milliseconds kLongestRetry{5000};

/// The file or folder that the settings name, read into this machine's memory.
Supplier file_supplier(const ParticipantSettings& settings) {
  const auto stamp = [&] {
    if (settings.spark) fail("the settings have a [spark] table: start this bank with python -m hanse.spark");
    return std::to_string(stamp_of(settings.data.path));
  };
  const auto load = [&](std::int64_t today, FoldRule rule, const Provenance& provenance) {
    Dataset data = read_dataset(settings.data, settings.schema);
    Table table = mature_rows(std::move(data.table), settings.cut_off, today);
    std::string description = fmt::format("{} rows are in use\n{}", table.size(), data.description);
    return Loaded{take_snapshot(settings.schema, std::move(table), std::move(rule), provenance),
                  std::move(description)};
  };
  return {stamp, load};
}

/// Which rows a load would give, told without looking at any.
struct Edition {
  std::string stamp;
  std::int64_t today = 0;
  bool operator==(const Edition&) const = default;
};

Edition edition_of(const ParticipantSettings& settings, const Supplier& supplier) {
  using namespace std::chrono;
  const sys_seconds today = floor<days>(system_clock::now());
  return {supplier.stamp(), settings.cut_off.maturity_days ? today.time_since_epoch().count() : 0};
}

Loaded read_edition(const ParticipantSettings& settings, const Supplier& supplier, const Edition& edition,
                    FoldRule rule) {
  const Mapping& mapping = settings.data.mapping;
  const std::string unit_columns =
      fmt::format("{},{},", mapping.own_name(settings.schema.id), mapping.own_name(settings.schema.customer));
  // Were a setting left out, changing it would count as a refresh only if it changed some row.
  const auto stamp = fmt::format("{} {} {} {} {}", edition.stamp, edition.today, settings.cut_off.until.value_or(0),
                                 settings.cut_off.maturity_days.value_or(0), settings_text(settings.data));
  Loaded loaded = supplier.load(edition.today, std::move(rule), {.stamp = stamp, .unit_columns = unit_columns});
  if (edition_of(settings, supplier) != edition)
    fail("{} changed while it was being read", settings.data.path.string());
  return loaded;
}

/// Keeps the gate supplied with the latest rows.
class Supply {
 public:
  Supply(const ParticipantSettings& settings, const Supplier& supplier, Gate& gate)
      : settings_(settings), supplier_(supplier), gate_(gate), tried_(edition_of(settings, supplier)) {
    load();
  }

  // Data is read only once it has stood still between two looks, since it may be in the middle of an export. Bad data
  // is told to the operator once, and the former rows go on serving, so the coordinator sees no failure.
  void follow(const std::stop_token& stop) {
    Edition seen = tried_;
    std::string last_problem;
    while (pause_for(settings_.refresh, stop)) {
      try {
        const Edition edition = edition_of(settings_, supplier_);
        if (edition != std::exchange(seen, edition)) continue;
        if (edition != std::exchange(tried_, edition)) {
          last_problem.clear();
          load();
        } else if (spoiled_()) {
          load();
        }
      } catch (const std::exception& error) {
        if (std::exchange(last_problem, error.what()) != error.what())
          log_warning("data not refreshed", {{"reason", error.what()}});
      }
    }
  }

 private:
  void load() {
    Loaded loaded = read_edition(settings_, supplier_, tried_, gate_.fold_rule());
    gate_.load(std::move(loaded.snapshot));
    spoiled_ = std::move(loaded.spoiled);
    malloc_trim(0);  // The reader's buffers would otherwise stay with an idle daemon.
    log_info("data loaded", {{"file", settings_.data.path.native()}});
  }

  const ParticipantSettings& settings_;
  const Supplier& supplier_;
  Gate& gate_;
  Edition tried_;
  std::function<bool()> spoiled_;
};

Finding examine(std::string subject, const std::function<std::string()>& test) {
  try {
    return {subject, true, test()};
  } catch (const std::exception& error) {
    return {std::move(subject), false, error.what()};
  }
}

}  // namespace

void run_participant(const ParticipantSettings& settings, const std::stop_token& stop) {
  run_participant(settings, file_supplier(settings), stop);
}

void run_participant(const ParticipantSettings& settings, const Supplier& supplier, const std::stop_token& stop) {
  Gate gate(settings.ledger);
  Supply supply(settings, supplier, gate);
  const std::jthread refresher([&](const std::stop_token& done) { supply.follow(done); });
  Network network(settings.member.keyring, settings.member.silence);
  Participant participant(gate, settings.options);
  std::string last_problem;
  for (auto retry = kFirstRetry; !stop.stop_requested(); retry = std::min(2 * retry, kLongestRetry)) {
    const auto began = Clock::now();
    const std::size_t replies = participant.replies();
    try {
      participant.serve(*network.dial(settings.route), stop);
    } catch (const LedgerBehind&) {
      throw;
    } catch (const std::exception& error) {
      const bool served = participant.replies() > replies || Clock::now() - began > kLongestRetry;
      if (served) retry = kFirstRetry;
      if (std::exchange(last_problem, error.what()) != error.what() || served)
        log_warning("not connected", {{"reason", error.what()}});
    }
    pause_for(retry, stop);
  }
  log_info("stopping");
}

std::vector<Finding> check_participant(const ParticipantSettings& settings) {
  return check_participant(settings, file_supplier(settings));
}

std::vector<Finding> check_participant(const ParticipantSettings& settings, const Supplier& supplier) {
  const auto certificate = [&] {
    const auto own = settings.member.keyring->current();
    return fmt::format("{}, good until {:.10}", own->trust.verify(own->chain).name,
                       to_text(own->trust.standing(own->chain).until));
  };
  const auto ledger = [&] {
    const Balance balance = ledger_status(settings.ledger).balance;
    return fmt::format("ε = {:g} of {:g} is left", balance.left, balance.budget);
  };
  const auto data = [&] {
    const std::string rows = read_edition(settings, supplier, edition_of(settings, supplier), {}).description;
    return rows + (rows.ends_with('\n') ? "" : "\n") + duty_for_ids(settings.schema);
  };
  const auto connection = [&] {
    Network network(settings.member.keyring, settings.member.silence);
    const auto link = network.dial(settings.route);
    call<Witness>(*link, Join{.schema_hash = settings.options.schema_hash, .only_checking = true},
                  settings.member.silence);
    return fmt::format("{} at {} accepts the certificate and the schema", link->peer().name,
                       to_text(settings.route.coordinator));
  };
  return {examine("certificate", certificate), examine("ledger", ledger), examine("connection", connection),
          examine("data", data)};
}

}  // namespace hanse
