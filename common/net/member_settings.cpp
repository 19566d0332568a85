#include "common/net/member_settings.hpp"

#include "common/base/files.hpp"

namespace hanse {

using std::filesystem::path;

Member read_member(const Settings& file, Role role) {
  const Settings table = file.table("certificates");
  CredentialFiles files{.key = table.require<path>("key"),
                        .certificate = table.require<path>("certificate"),
                        .authority = table.require<path>("authority")};
  table.read("revocations", files.revocations);
  table.read("endorsement", files.endorsement);
  Member member{.keyring = std::make_shared<Keyring>(std::move(files))};
  if (const Identity own = member.keyring->current()->identity; own.role != role) {
    table.reject("certificate", fmt::format("gives {} the role {}, and this needs the role {}", own.name,
                                            name_of(own.role), name_of(role)));
  }
  read_seconds(file, "silence", std::chrono::duration<double>(4 * kHeartbeat).count(), member.silence);
  return member;
}

Route read_route(const Settings& file) {
  file.require<std::string>("coordinator");
  Route route{.coordinator = *find_address(file, "coordinator"), .proxy = find_address(file, "proxy")};
  if (const auto secret = file.find<path>("proxy_credentials")) {
    if (!route.proxy) file.reject("proxy_credentials", "is set without a proxy");
    const std::string text = read_file(*secret);
    route.proxy_credentials = text.substr(0, text.find_first_of("\r\n"));
  }
  return route;
}

std::optional<Address> find_address(const Settings& table, std::string_view key) {
  const auto text = table.find<std::string>(key);
  if (!text) return std::nullopt;
  auto address = parse_address(*text);
  if (!address)
    table.reject(key, fmt::format("is '{}': write a host and a port, such as hanse.example.org:7443", *text));
  return address;
}

std::chrono::milliseconds to_duration(double seconds) {
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

void read_seconds(const Settings& table, std::string_view key, double least, std::chrono::milliseconds& duration) {
  const auto seconds = table.find<double>(key);
  if (!seconds) return;
  if (!(*seconds >= least && *seconds <= kMostSeconds)) {
    table.reject(key, fmt::format("is {}: give from {} to {} seconds", *seconds, least, kMostSeconds));
  }
  duration = to_duration(*seconds);
}

}  // namespace hanse
