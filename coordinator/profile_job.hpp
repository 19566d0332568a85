// A job that asks for the consortium's profile in place of a model.
#pragma once

#include "common/metrics/profile.hpp"
#include "coordinator/job_folder.hpp"

namespace hanse {

/// One run that may spend the plan's ε in each fold, since no unit is in two. Refuses a plan that is a sweep.
Offer profile_offer(const Sweep& sweep);

struct NoisedProfile {
  Profile profile;
  // What one unit could add at most.
  double most_rows = 1;
  double most_months = 1;
  // Standard deviations of the noise in one count.
  double transactions_noise = 0;
  double amount_noise = 0;
  double month_noise = 0;
};

/// Two rounds of histograms: the first finds the clips and the years, and the second the distributions.
NoisedProfile run_profile(const Sweep& sweep, Consortium& banks);

/// Writes results.json and then report.html, as write_job_folder() does.
void write_profile_folder(const std::filesystem::path& folder, const Sweep& sweep, const NoisedProfile& noised,
                          const Attendance& attendance);

}  // namespace hanse
