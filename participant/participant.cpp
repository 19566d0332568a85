#include "participant/participant.hpp"

#include "common/base/files.hpp"
#include "common/base/log.hpp"
#include "common/base/pause.hpp"
#include "common/model/model.hpp"
#include "common/net/exchange.hpp"
#include "common/privacy/random.hpp"

namespace hanse {
namespace {

/// For reading what the coordinator sent: a fault there is its own, and may be told to it.
template <class Read>
auto or_refuse(const Read& read) try {
  return read();
} catch (const Error& error) {
  throw Refusal(error.what());
}

void write_models(const std::vector<File>& models, const std::filesystem::path& folder) {
  for (const File& model : models) {
    or_refuse([&] { check_name(model.name, "a model's file"); });
    or_refuse([&] { parse_model(model.content, model.name); });
  }
  for (const File& model : models) write_file(folder / model.name, model.content, {.replace = true});
}

}  // namespace

void Participant::serve(Link& link, const std::stop_token& stop) {
  const std::stop_callback hang_up(stop, [&] { link.close("the bank is shutting down"); });
  try {
    const auto greeting = call<Witness>(link, Join{options_.schema_hash, budget()}, kDefaultSilence);
    witness(greeting);
    log_info("connected", {{"coordinator", link.peer().name}});
    while (!stop.stop_requested()) {
      const auto request = receive(link, kHeartbeat);
      if (!request) {
        gate_.apply_decisions();
      } else if (const auto* held = std::get_if<Witness>(&request->message)) {
        witness(*held);
      } else {
        send(link, reply_on_tick(request->message, stop), request->request);
      }
    }
  } catch (const LinkClosed&) {
    if (!stop.stop_requested()) throw;
  } catch (...) {
    link.close("the bank cannot answer just now");
    throw;
  }
}

void Participant::witness(const Witness& witness) try {
  if (!witness.receipt.empty()) gate_.witness(or_refuse([&] { return decode_receipt(witness.receipt); }));
} catch (const Refusal& refusal) {
  log_warning("receipt not accepted", {{"reason", refusal.what()}});
} catch (const LedgerBehind&) {
  throw;
} catch (const Error& error) {
  // The coordinator sends its receipt again at the next connection, and stored answers need no room on the disk.
  log_warning("receipt not saved", {{"reason", error.what()}});
}

// Every outcome waits: a fault comes after the computation too, and any request can queue behind a loading of rows.
Message Participant::reply_on_tick(const Message& request, const std::stop_token& stop) {
  Delay blur{};
  const auto await_tick = [&, tick = Delay(options_.release_tick), arrival = Clock::now()] {
    if (tick.count() == 0) return true;
    const Delay delay = Random::secret().unit() * std::max(blur, tick / 2);
    return pause_for(std::chrono::ceil<Clock::duration>(wait_for_tick(Clock::now() - arrival, delay, tick)), stop);
  };
  Message reply;
  try {
    reply = reply_to(request, blur);
  } catch (...) {
    await_tick();
    throw;
  }
  if (!await_tick()) throw LinkClosed("the bank is shutting down");
  return reply;
}

Message Participant::reply_to(const Message& request, Delay& blur) try {
  Message reply;
  if (const auto* offer = std::get_if<Offer>(&request)) {
    reply = consider(*offer);
  } else if (const auto* ask = std::get_if<Ask>(&request)) {
    reply = answer(*ask, blur);
  } else if (const auto* ending = std::get_if<End>(&request)) {
    reply = end(*ending);
  } else {
    throw Refusal("a bank does not take this kind of message");
  }
  ++replies_;
  return reply;
} catch (const Refusal& refusal) {
  log_warning("refused", {{"reason", refusal.what()}});
  return Refused{refusal.what()};
}

Message Participant::consider(const Offer& offer) {
  const Admission admission = gate_.admit(offer);
  if (admission.verdict == Admission::Verdict::refused) throw Refusal(admission.reason);
  const bool awaiting = admission.verdict == Admission::Verdict::awaiting_approval;
  if (!awaiting || std::exchange(awaiting_, offer.job) != offer.job) {
    log_info(awaiting ? "job awaits approval" : "job accepted", {{"job", offer.job}, {"analyst", offer.analyst}});
  }
  return Acceptance{awaiting, budget(), admission.pledge};
}

Answers Participant::answer(const Ask& ask, Delay& blur) {
  std::vector<Query> batch;
  batch.reserve(ask.queries.size());
  std::size_t bytes = 0;
  for (const Bytes& query : ask.queries) {
    batch.push_back(or_refuse([&] { return decode_query(query); }));
    bytes += query.size();
  }
  blur = blur_for(batch, bytes);
  Release release = gate_.answer(ask.job, batch, ask.masking);
  log_info("batch answered",
           {{"job", ask.job},
            {"queries", std::to_string(batch.size())},
            {"sync_seconds", std::to_string(std::chrono::duration<double>(release.sync_time).count())}});
  return {std::move(release.answers), encode(release.receipt)};
}

// The coordinator repeats an End until it has the reply, so a crash at any point here loses no model.
Ended Participant::end(const End& end) {
  JobEnd ending{.outcome = end.outcome};
  or_refuse([&] { check_name(end.job, "the job"); });
  for (const File& model : end.models) ending.models.push_back(to_hex(sha256(model.content)));
  const auto folder = options_.models / end.job;
  const auto draft = options_.models / ("." + end.job);
  const bool keeps_models = !options_.models.empty() && !end.models.empty() && !exists(folder);
  const bool interrupted = keeps_models && exists(draft);
  if (keeps_models) write_models(end.models, draft);
  const std::uint64_t entries = gate_.receipt().entries;
  try {
    const Receipt receipt = gate_.finish(end.job, ending);
    // Models that the log does not name, such as those of a job that was never offered, are not kept.
    if (keeps_models && (interrupted || receipt.entries > entries)) rename(draft, folder);
    if (keeps_models) remove_all(draft);
    log_info("job ended", {{"job", end.job}, {"outcome", end.outcome}, {"models", std::to_string(end.models.size())}});
    return {encode(receipt), budget()};
  } catch (const Refusal&) {
    if (keeps_models) remove_all(draft);
    throw;
  }
}

BankBudget Participant::budget() const {
  const Balance balance = gate_.balance();
  return {.total = balance.budget, .delta = balance.delta, .spent = balance.spent, .left = balance.left};
}

}  // namespace hanse
