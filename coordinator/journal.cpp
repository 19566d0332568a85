#include "coordinator/journal.hpp"

#include <unistd.h>

#include <boost/endian/conversion.hpp>
#include <cstring>
#include <nlohmann/json.hpp>

#include "common/base/files.hpp"
#include "common/protocol/message_layout.hpp"

namespace hanse {

template <class Archive, OneOf<Round, BankAnswers, Absence> T>
void serialize(Archive& archive, T& value) {
  boost::pfr::for_each_field(value, [&](auto& field) { archive(field); });
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlanEntry, name, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobRequest, description, plan, banks, quorum, deadline, approval_deadline, profile)

namespace {

using nlohmann::json;
using std::filesystem::path;

constexpr int kVersion = 1;
// The rounds follow this line. Each is its length in eight bytes, its SHA-256, and its bytes.
constexpr std::string_view kRoundsHeader = "hanse rounds 1\n";
constexpr std::size_t kLengthBytes = 8;
constexpr std::size_t kHashBytes = 32;

/// Takes one whole round off the front.
std::optional<Round> take_round(std::string_view& bytes) {
  if (bytes.size() < kLengthBytes + kHashBytes) return std::nullopt;
  const auto length = boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(bytes.data()));
  const std::string_view body = bytes.substr(kLengthBytes + kHashBytes, length);
  if (sha256(body) != bytes.substr(kLengthBytes, kHashBytes)) return std::nullopt;
  bytes.remove_prefix(kLengthBytes + kHashBytes + body.size());
  return from_wire<Round>(body, "a round of the journal");
}

void save_json(const path& file, json content) {
  content["version"] = kVersion;
  write_file(file, content.dump(2, ' ', false, json::error_handler_t::replace) + "\n", {.replace = true});
}

template <class T, class Convert>
std::optional<T> load_json(const path& file, const Convert& convert) try {
  if (!exists(file)) return std::nullopt;
  const json content = json::parse(read_file(file));
  if (content.at("version") != kVersion) fail("it is of version {}, not {}", content.at("version").dump(), kVersion);
  return convert(content);
} catch (const std::exception& error) {
  fail("cannot read {}: {}", file.string(), error.what());
}

}  // namespace

Journal::Journal(const path& folder) : path_(folder / "rounds") {
  if (!exists(path_)) write_file(path_, kRoundsHeader);
  const Bytes content = read_file(path_);
  if (!content.starts_with(kRoundsHeader)) fail("{} is not a journal of this release", path_.string());
  std::string_view rest = std::string_view(content).substr(kRoundsHeader.size());
  while (auto round = take_round(rest)) recorded_.push_back(std::move(*round));
  resize_file(path_, content.size() - rest.size());
}

std::optional<Round> Journal::replay() {
  if (recorded_.empty()) return std::nullopt;
  Round round = std::move(recorded_.front());
  recorded_.pop_front();
  return round;
}

void Journal::record(const Round& round) {
  if (path_.empty()) return;
  const Bytes body = to_wire(round);
  Bytes entry(kLengthBytes, '\0');
  boost::endian::store_big_u64(reinterpret_cast<unsigned char*>(entry.data()), body.size());
  entry.append(sha256(body)).append(body);
  // The banks repeat a round that a power cut took, at no cost. Only the news that a bank has left must be on disk
  // before later queries build on it.
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path_.c_str(), "ae"), std::fclose);
  const bool written = file && std::fwrite(entry.data(), 1, entry.size(), file.get()) == entry.size() &&
                       std::fflush(file.get()) == 0 && (round.missing.empty() || fdatasync(fileno(file.get())) == 0);
  if (!written) throw StorageFault(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
}

void save_job(const path& folder, const Job& job) {
  save_json(folder / "job.json", {{"id", job.id},
                                  {"analyst", job.analyst},
                                  {"request", job.request},
                                  {"schema", job.sweep.schema},
                                  {"seed", job.sweep.seed}});
}

std::optional<Job> load_job(const path& folder) {
  return load_json<Job>(folder / "job.json", [](const json& saved) {
    Job job{.id = saved.at("id"), .analyst = saved.at("analyst"), .request = saved.at("request")};
    job.sweep = {.schema = saved.at("schema"), .plan = plan_of(job.request), .seed = saved.at("seed")};
    return job;
  });
}

void save_ending(const path& folder, const Ending& ending) {
  save_json(folder / "ending.json", {{"state", name_of(ending.state)},
                                     {"detail", ending.detail},
                                     {"took_part", ending.took_part},
                                     {"models", ending.models}});
}

std::optional<Ending> load_ending(const path& folder) {
  return load_json<Ending>(folder / "ending.json", [](const json& saved) {
    return Ending{.state = parse_name<JobStage>(saved.at("state").get<std::string>(), "state"),
                  .detail = saved.at("detail"),
                  .took_part = saved.at("took_part"),
                  .models = saved.at("models")};
  });
}

}  // namespace hanse
