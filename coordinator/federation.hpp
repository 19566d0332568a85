// The banks of one job: it offers them the job, asks them each round's queries, and keeps to the quorum.
#pragma once

#include <functional>
#include <stop_token>

#include "coordinator/journal.hpp"
#include "coordinator/roster.hpp"

namespace hanse {

class Federation final : public Consortium {
 public:
  /// Whatever waits on banks throws once `stop` is requested.
  Federation(const Job& job, Roster& roster, Journal& journal, std::stop_token stop);

  /// Returns once a quorum has reserved the job's whole cost, and throws if none will. No query precedes it, so a job
  /// that is refused costs no bank anything. `waiting` gets the banks whose operators have yet to decide.
  void admit(const std::function<void(const std::vector<std::string>&)>& waiting);

  /// A bank that refuses a round, or misses its deadline, leaves the job.
  std::vector<BankAnswers> ask(std::span<const Query> batch) override;
  /// The masks of a bank that leaves are never taken off. The others are asked anew, with fresh noise, and pay again.
  std::vector<MaskedSum> ask_masked(std::span<const Query> batch) override;

  const Attendance& attendance() const { return attendance_; }
  /// Whether any bank has said no, as opposed to saying nothing.
  bool was_refused() const { return refused_; }

 private:
  /// Why a reply is of no use, or nothing for a good one.
  using Judge = std::function<std::string(const std::string& bank, Message& reply)>;
  void poll(const std::vector<std::string>& banks, Message request, std::string_view what, const Judge& judge,
            Round& round);
  /// Asks as many queries as fit in one round, and takes them off the batch.
  std::vector<BankAnswers> ask_from_front(std::span<const Query>& batch, std::optional<Masking> masking = {});
  Round play(const Bytes& request_hash, const std::function<void(Round&)>& ask_banks);

  const Job& job_;
  Roster& roster_;
  Journal& journal_;
  std::stop_token stop_;
  std::vector<std::string> members_;
  Attendance attendance_;
  std::vector<Pledge> pledges_;  // Of the members.
  std::size_t rounds_ = 0;
  std::uint32_t attempts_ = 0;  // Masked rounds that were given up.
  std::uint32_t retried_ = 0;   // Their queries.
  bool refused_ = false;
};

/// What tells a bank that the job has finished, with its models.
End finished_end(const Job& job, const SweepOutcome& outcome);

}  // namespace hanse
