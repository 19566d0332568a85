#include "coordinator/coordinator.hpp"

#include <sys/file.h>

#include <cstring>

#include "common/base/files.hpp"
#include "common/base/log.hpp"
#include "common/base/pause.hpp"
#include "common/model/schema_file.hpp"
#include "common/net/exchange.hpp"
#include "coordinator/job_queue.hpp"
#include "coordinator/server.hpp"
#include "coordinator/status_page.hpp"

namespace hanse {
namespace {

namespace fs = std::filesystem;

std::shared_ptr<FILE> lock_folder(const fs::path& folder) {
  create_directories(folder);
  FILE* opened = std::fopen((folder / "lock").c_str(), "ae");
  if (opened == nullptr) fail("cannot write in {}: {}", folder.string(), std::strerror(errno));
  std::shared_ptr<FILE> lock(opened, std::fclose);
  if (flock(fileno(opened), LOCK_EX | LOCK_NB) != 0) fail("another coordinator is using {}", folder.string());
  return lock;
}

Files files_in(const fs::path& folder) {
  Files all;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file() || entry.path().extension() == ".part") continue;
    all.files.push_back({entry.path().lexically_relative(folder), read_file(entry.path())});
  }
  return all;
}

/// Replies to what an analyst may ask.
struct AnalystDesk {
  const std::string& analyst;
  const Schema& schema;
  const Roster& roster;
  JobQueue& jobs;

  Message operator()(const PlanJob& plan) const {
    const auto banks = roster.banks();
    return quote_of(make_job(plan.request, analyst, schema, banks), banks);
  }
  Message operator()(const SubmitJob& submit) const {
    return Statuses{{jobs.submit(make_job(submit.request, analyst, schema, roster.banks()))}};
  }
  Message operator()(const ListJobs& list) const {
    return Statuses{list.job.empty() ? jobs.statuses() : std::vector{jobs.status(list.job)}};
  }
  Message operator()(const CancelJob& cancel) const { return Statuses{{jobs.cancel(cancel.job, analyst)}}; }
  Message operator()(const FetchReport& fetch) const { return files_in(jobs.results(fetch.job)); }
  Message operator()(const auto& /*other*/) const {
    fail("{} has the role analyst, which may only plan, submit and follow jobs", analyst);
  }
};

void converse_with_analyst(Link& link, const AnalystDesk& desk) try {
  while (const auto request = receive(link, kDefaultSilence)) {
    try {
      send(link, std::visit(desk, request->message), request->request);
    } catch (const Error& error) {
      log_warning("request refused", {{"analyst", desk.analyst}, {"reason", error.what()}});
      send(link, Refused{error.what()}, request->request);
    }
  }
} catch (const LinkClosed&) {
  return;  // An analyst's command connects, asks and leaves.
}

}  // namespace

CoordinatorSettings load_coordinator_settings(const fs::path& path) {
  const Settings file = Settings::load(path);
  file.require<std::string>("listen");
  CoordinatorSettings settings{.member = read_member(file, Role::coordinator),
                               .listen = *find_address(file, "listen"),
                               .schema = load_schema(file.require<fs::path>("schema")),
                               .state = file.require<fs::path>("state")};
  settings.status = find_address(file, "status").value_or(settings.status);
  file.finish();
  return settings;
}

void run_coordinator(const CoordinatorSettings& settings, const std::stop_token& stop) {
  const auto own = settings.member.keyring->current();
  own->trust.verify(own->chain);
  const auto lock = lock_folder(settings.state);
  Roster roster(settings.state / "banks", settings.member.keyring, settings.schema.hash());
  JobQueue jobs(settings.state / "jobs", roster);
  const HttpServer status(settings.status, [&](std::string_view page) { return status_page(page, roster, jobs); });
  const Server server(settings.member, settings.listen, [&](Link& link) {
    const Identity& peer = link.peer();
    if (peer.role == Role::bank) return roster.converse(link);
    if (peer.role != Role::analyst)
      fail("{} has the role {}: only banks and analysts connect", peer.name, name_of(peer.role));
    converse_with_analyst(link, {peer.name, settings.schema, roster, jobs});
  });
  log_info("listening", {{"address", to_text(server.address())}, {"status", "http://" + to_text(status.address())}});
  while (pause_for(std::chrono::hours(1), stop)) {
  }
  log_info("stopping");
}

}  // namespace hanse
