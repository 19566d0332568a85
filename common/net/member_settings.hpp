// The settings that every member's file has: its certificates, and how it reaches the others.
#pragma once

#include <chrono>
#include <memory>
#include <string_view>

#include "common/base/settings_file.hpp"
#include "common/net/network.hpp"

namespace hanse {

struct Member {
  std::shared_ptr<Keyring> keyring;
  std::chrono::milliseconds silence = kDefaultSilence;
};

/// Reads `silence` and the table [certificates]. Refuses a certificate of another role.
Member read_member(const Settings& file, Role role);

/// Reads `coordinator`, `proxy` and `proxy_credentials`.
Route read_route(const Settings& file);

std::optional<Address> find_address(const Settings& table, std::string_view key);

inline constexpr double kMostSeconds = 366 * 86400;
std::chrono::milliseconds to_duration(double seconds);
/// Leaves `duration` at its default where the key is absent.
void read_seconds(const Settings& table, std::string_view key, double least, std::chrono::milliseconds& duration);

}  // namespace hanse
