// A whole consortium in this process: the real coordinator and participants, over mutual TLS on loopback.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/sweep.hpp"
#include "participant/data/silo.hpp"

namespace hanse {

struct NamedSilo {
  std::string name;
  std::shared_ptr<const Silo> silo;
};

struct Loopback {
  Sweep sweep;
  std::vector<NamedSilo> banks;
  std::optional<std::uint64_t> seed;  // Of the banks' noise and coins, which are secret without one.
  std::filesystem::path out;          // Gets banks/NAME/audit.jsonl with its receipts and the authority's certificate.
  std::function<void(const Progress&)> progress = [](const Progress&) {};
};

/// The certificates are made for this one sweep, and no key or other secret is left in `out`.
SweepOutcome run_on_loopback(const Loopback& loopback);

}  // namespace hanse
