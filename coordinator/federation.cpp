#include "coordinator/federation.hpp"

#include <algorithm>

#include "common/base/log.hpp"
#include "common/base/pause.hpp"
#include "common/base/printable.hpp"
#include "common/net/frames.hpp"
#include "common/net/member_settings.hpp"
#include "coordinator/aggregation.hpp"

namespace hanse {
namespace {

constexpr std::chrono::milliseconds kBetweenOffers{500};
// A larger batch takes several rounds, so that no job meets the limit of a message or of a gate on its way.
constexpr std::size_t kRoundBytes = kMostMessageBytes / 8;

bool fits(const std::vector<Answer>& answers, const std::vector<std::size_t>& sizes) {
  return std::ranges::equal(answers, sizes, {}, [](const Answer& answer) { return answer.values.size(); });
}

}  // namespace

Federation::Federation(const Job& job, Roster& roster, Journal& journal, std::stop_token stop)
    : job_(job),
      roster_(roster),
      journal_(journal),
      stop_(std::move(stop)),
      members_(job.request.banks),
      attendance_{.job = job.id} {}

void Federation::admit(const std::function<void(const std::vector<std::string>&)>& waiting) {
  const Offer offer = offer_of(job_);
  const auto last_chance = Clock::now() + to_duration(job_.request.approval_deadline);
  const auto offer_to_banks = [&](Round& round) {
    std::vector<std::string> undecided = members_;
    const auto judge = [&](const std::string& bank, const Message& reply) -> std::string {
      const auto* acceptance = std::get_if<Acceptance>(&reply);
      if (acceptance == nullptr) return "sent the wrong kind of reply to the offer";
      if (!acceptance->awaiting_approval) {
        if (offer.secure_aggregation) {
          if (!acceptance->pledge || acceptance->pledge->key.bank != bank) return "sent no mask key of its own";
          round.pledges.push_back(*acceptance->pledge);
        }
        round.banks.push_back({.bank = bank});
        return "";
      }
      undecided.push_back(bank);
      return Clock::now() < last_chance ? "" : "was not given its operator's approval in time";
    };
    while (true) {
      poll(std::exchange(undecided, {}), offer, "the offer", judge, round);
      for (const Absence& absence : round.missing) std::erase(undecided, absence.bank);
      if (undecided.empty()) break;
      waiting(undecided);
      pause_for(kBetweenOffers, stop_);
    }
    std::ranges::sort(round.banks, {}, &BankAnswers::bank);
  };
  pledges_ = play(sha256(encode(Envelope{.message = offer})), offer_to_banks).pledges;
  check_pins(pledges_);
}

std::vector<BankAnswers> Federation::ask(std::span<const Query> batch) {
  std::vector<BankAnswers> whole;
  do {
    auto part = ask_from_front(batch);
    for (BankAnswers& bank : part) {
      const auto earlier = std::ranges::find(whole, bank.bank, &BankAnswers::bank);
      if (earlier == whole.end()) continue;
      std::ranges::move(bank.answers, std::back_inserter(earlier->answers));
      bank.answers = std::move(earlier->answers);
    }
    whole = std::move(part);
  } while (!batch.empty());
  if (attendance_.took_part.empty()) attendance_.took_part = members_;
  return whole;
}

std::vector<MaskedSum> Federation::ask_masked(std::span<const Query> batch) {
  std::vector<Query> queries(batch.begin(), batch.end());
  std::vector<MaskedSum> sums(batch.size());
  for (std::size_t done = 0; done < batch.size();) {
    const Masking masking = masking_for(pledges_, attempts_);
    auto rest = std::span<const Query>(queries).subspan(done);
    std::vector<BankAnswers> answers = ask_from_front(rest, masking);
    if (answers.size() < masking.roster.size()) {
      ++attempts_;
      const Masked terms = summary_of(masking);
      for (std::size_t q = done; q < batch.size() - rest.size(); ++q) {
        queries[q].run = batch[q].run + kRetryRuns;
        queries[q].sequence = retried_++;
        sums[q].given_up.push_back(terms);
      }
      continue;
    }
    for (Answer& sum : add_up(std::move(answers))) {
      sums[done] = {std::move(sum), members_, masking.honest, std::move(sums[done].given_up)};
      ++done;
    }
  }
  if (attendance_.took_part.empty()) attendance_.took_part = members_;
  return sums;
}

std::vector<BankAnswers> Federation::ask_from_front(std::span<const Query>& batch, std::optional<Masking> masking) {
  Ask request{.job = job_.id, .masking = std::move(masking)};
  Bytes hashes;
  std::vector<std::size_t> sizes;
  for (std::size_t bytes = 0; !batch.empty() && bytes < kRoundBytes; batch = batch.subspan(1)) {
    hashes += sha256(request.queries.emplace_back(encode(batch.front())));
    sizes.push_back(shape_of(batch.front()).size);
    bytes += request.queries.back().size() + sizes.back() * sizeof(std::int64_t);
  }
  const std::string what = fmt::format("round {}", ++rounds_);
  const auto ask_banks = [&](Round& round) {
    const auto judge = [&](const std::string& bank, Message& reply) -> std::string {
      auto* given = std::get_if<Answers>(&reply);
      if (given == nullptr || !fits(given->answers, sizes)) return "sent answers of the wrong size in " + what;
      round.banks.push_back({bank, std::move(given->answers)});
      return "";
    };
    poll(members_, std::move(request), what, judge, round);
  };
  return play(sha256(hashes), ask_banks).banks;
}

Round Federation::play(const Bytes& request_hash, const std::function<void(Round&)>& ask_banks) {
  auto round = journal_.replay();
  if (!round) {
    ask_banks(round.emplace(Round{.request_hash = request_hash}));
    journal_.record(*round);
  } else if (round->request_hash != request_hash) {
    fail("round {} differs from the journal: a job must resume on the release and the kind of machine that began it",
         rounds_);
  }
  for (const Absence& absence : round->missing) {
    std::erase(members_, absence.bank);
    std::erase_if(pledges_, [&](const Pledge& pledge) { return pledge.key.bank == absence.bank; });
    attendance_.missing.push_back(absence);
  }
  return *std::move(round);
}

void Federation::poll(const std::vector<std::string>& banks, Message request, std::string_view what, const Judge& judge,
                      Round& round) {
  const std::size_t spare = members_.size() - round.missing.size() - job_.request.quorum;
  auto replies =
      roster_.gather(banks, std::move(request),
                     {.patience = to_duration(job_.request.deadline), .refusals_borne = spare, .stop = stop_});
  if (stop_.stop_requested()) fail("the job was stopped");
  const auto refusals =
      std::ranges::count_if(replies, [](const auto& reply) { return std::holds_alternative<Refused>(reply.second); });
  refused_ = refused_ || refusals > 0;
  for (const std::string& bank : banks) {
    std::string reason;
    if (const auto reply = replies.find(bank); reply == replies.end()) {
      // Refusals that decide the matter end the wait early, and then silence is no fault.
      if (std::cmp_less_equal(refusals, spare))
        reason = fmt::format("did not answer {} within {} s", what, job_.request.deadline);
    } else if (const auto* refused = std::get_if<Refused>(&reply->second)) {
      reason = fmt::format("refused {}: {}", what, printable(refused->reason));
    } else {
      reason = judge(bank, reply->second);
    }
    if (reason.empty()) continue;
    log_warning("bank left the job", {{"job", job_.id}, {"bank", bank}, {"reason", reason}});
    round.missing.push_back({bank, reason});
  }
  if (members_.size() - round.missing.size() >= job_.request.quorum) return;
  std::string reasons;
  for (const auto* absences : {&attendance_.missing, &round.missing}) {
    for (const Absence& absence : *absences) reasons += fmt::format("; {} {}", absence.bank, absence.reason);
  }
  fail("the job needs {} of its {} banks{}", job_.request.quorum, job_.request.banks.size(), reasons);
}

End finished_end(const Job& job, const SweepOutcome& outcome) {
  End end{.job = job.id, .outcome = std::string(name_of(JobStage::finished))};
  for (const RunOutcome& run : outcome.runs) {
    end.models.push_back({std::filesystem::path(model_path(run)).filename(), to_text(run.model)});
  }
  return end;
}

}  // namespace hanse
