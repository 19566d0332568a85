// The order of each message's fields, on the wire and in a journal. It brings in cereal.
#pragma once

#include <boost/pfr/core.hpp>

#include "common/protocol/messages.hpp"
#include "common/protocol/wire.hpp"

namespace hanse {

template <class T, class... Listed>
concept OneOf = (std::same_as<T, Listed> || ...);

/// Fields travel in the order of their declaration, so changing one of these types changes kProtocolVersion.
template <class Archive,
          OneOf<BankBudget, File, Refused, Join, Witness, Offer, Acceptance, Ask, Answer, Answers, End, Ended,
                PlanEntry, JobRequest, PlanJob, SubmitJob, ListJobs, CancelJob, FetchReport, BankQuote, Quote,
                JobStatus, Statuses, Files, Envelope, Pin, Peers, MaskKey, Pledge, Masking>
              T>
void serialize(Archive& archive, T& value) {
  boost::pfr::for_each_field(value, [&](auto& field) { archive(field); });
}

// GCC 16.2 crashes where Boost counts this type's fields.
void serialize(auto& archive, RunLimit& limit) { archive(limit.run, limit.most); }

}  // namespace hanse
