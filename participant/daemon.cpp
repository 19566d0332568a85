#include "participant/daemon.hpp"

#include <malloc.h>

#include <algorithm>
#include <thread>

#include "common/base/log.hpp"
#include "common/base/pause.hpp"
#include "common/net/exchange.hpp"
#include "participant/data/reader.hpp"

namespace hanse {
namespace {

constexpr std::chrono::milliseconds kFirstRetry{100};
constexpr std::chrono::milliseconds kLongestRetry{5000};

/// Which rows a load would give, told without looking at any.
struct Edition {
  std::int64_t modified = 0;
  std::int64_t today = 0;  // Its first second, where labels mature with time.
  bool operator==(const Edition&) const = default;
};

Edition edition_of(const ParticipantSettings& settings) {
  using namespace std::chrono;
  std::error_code error;
  const auto modified = last_write_time(settings.data.path, error);
  if (error) fail("cannot read {}: {}", settings.data.path.string(), error.message());
  const sys_seconds today = floor<days>(system_clock::now());
  return {file_clock::to_sys(modified).time_since_epoch().count(),
          settings.cut_off.maturity_days ? today.time_since_epoch().count() : 0};
}

Dataset read_mature(const ParticipantSettings& settings, const Edition& edition) {
  Dataset data = read_dataset(settings.data, settings.schema);
  if (edition_of(settings) != edition) fail("{} changed while it was being read", settings.data.path.string());
  data.table = mature_rows(std::move(data.table), settings.cut_off, edition.today);
  return data;
}

void load_data(const ParticipantSettings& settings, const Edition& edition, Gate& gate) {
  std::string unit_columns;
  for (const std::string& column : {settings.schema.id, settings.schema.customer}) {
    const auto mapped = settings.data.mapping.columns.find(column);
    unit_columns += (mapped == settings.data.mapping.columns.end() ? column : mapped->second) + ",";
  }
  const auto stamp = fmt::format("{} {} {}", edition.modified, edition.today, settings.cut_off.until.value_or(0));
  gate.load(take_snapshot(settings.schema, read_mature(settings, edition).table, gate.fold_rule(),
                          {.stamp = stamp, .unit_columns = unit_columns}));
  malloc_trim(0);  // The reader's buffers would otherwise stay with an idle daemon.
  log_info("data loaded", {{"file", settings.data.path.native()}});
}

// A file is read only once it has stood still between two looks, since it may be in the middle of an export. A bad one
// is told to the operator once, and the former rows go on serving, so the coordinator sees no failure.
void follow_data(const ParticipantSettings& settings, Edition tried, Gate& gate, const std::stop_token& stop) {
  Edition seen = tried;
  std::string last_problem;
  while (pause_for(settings.refresh, stop)) {
    try {
      const Edition edition = edition_of(settings);
      if (edition != std::exchange(seen, edition) || edition == std::exchange(tried, edition)) continue;
      last_problem.clear();
      load_data(settings, edition, gate);
    } catch (const std::exception& error) {
      if (std::exchange(last_problem, error.what()) != error.what())
        log_warning("data not refreshed", {{"reason", error.what()}});
    }
  }
}

Finding examine(std::string subject, const std::function<std::string()>& test) {
  try {
    return {subject, true, test()};
  } catch (const std::exception& error) {
    return {std::move(subject), false, error.what()};
  }
}

}  // namespace

void run_participant(const ParticipantSettings& settings, const std::stop_token& stop) {
  Gate gate(settings.ledger);
  const Edition edition = edition_of(settings);
  load_data(settings, edition, gate);
  const std::jthread refresher([&](const std::stop_token& done) { follow_data(settings, edition, gate, done); });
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
    const Dataset rows = read_mature(settings, edition_of(settings));
    return fmt::format("{} rows are in use\n{}", rows.table.size(), rows.description);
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
