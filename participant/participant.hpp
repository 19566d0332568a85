// A bank's side of the conversation with the coordinator. All that it says about rows comes from the gate.
#pragma once

#include <chrono>
#include <filesystem>
#include <stop_token>
#include <string>

#include "common/net/network.hpp"
#include "common/protocol/messages.hpp"
#include "participant/blur.hpp"
#include "participant/gate.hpp"

namespace hanse {

struct ParticipantOptions {
  std::string schema_hash;
  std::filesystem::path models;  // Gets a folder for each finished job. Empty keeps none.
  /// A reply leaves a whole number of ticks after its request arrived, since computing time follows the rows.
  std::chrono::milliseconds release_tick{1000};
};

class Participant {
 public:
  Participant(Gate& gate, ParticipantOptions options) : gate_(gate), options_(std::move(options)) {}

  /// Joins and replies until asked to stop. Throws LinkClosed when the connection ends. Any other exception is a
  /// fault at the bank, whose text is for its operator only.
  void serve(Link& link, const std::stop_token& stop);

  /// How many requests it has completed, over all connections.
  std::size_t replies() const { return replies_; }

 private:
  void witness(const Witness& witness);
  Message reply_on_tick(const Message& request, const std::stop_token& stop);
  /// Sets `blur` before any row is read, so that it holds for a fault too.
  Message reply_to(const Message& request, Delay& blur);
  Message consider(const Offer& offer);
  Answers answer(const Ask& ask, Delay& blur);
  Ended end(const End& end);
  BankBudget budget() const;

  Gate& gate_;
  ParticipantOptions options_;
  std::size_t replies_ = 0;
  std::string awaiting_;  // The job that the operator was last told to decide on.
};

}  // namespace hanse
