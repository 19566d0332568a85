// Waits for a job that is expected to finish.
#pragma once

#include "common/base/printable.hpp"
#include "coordinator/analyst.hpp"

namespace hanse {

/// Fails with the reason if the job ends in any other way. `changed` gets each new status.
inline void follow_job(Analyst& analyst, const std::string& job, const std::function<void(const JobStatus&)>& changed) {
  const JobStatus last = analyst.wait(job, changed);
  if (last.state != JobStage::finished) fail("job {}: {}", name_of(last.state), printable(last.detail));
}

}  // namespace hanse
