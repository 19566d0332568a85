// A job: what an analyst asked for, as the coordinator accepted it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/protocol/messages.hpp"
#include "coordinator/roster.hpp"
#include "coordinator/sweep.hpp"

namespace hanse {

struct Job {
  std::string id;  // Later jobs sort later.
  std::string analyst;
  JobRequest request;  // With its banks, its quorum and every entry of its plan filled in.
  Sweep sweep;
};

/// Reads a job's TOML file: any of plan_settings(), and description, profile, banks, quorum, deadline and
/// approval_deadline.
JobRequest read_job_file(const std::filesystem::path& path);

Plan plan_of(const JobRequest& request);
/// Zero unless one of its methods has Gaussian noise.
double delta_of(const Plan& plan);

/// Gives the job its id and seed. Refuses a request that could not run, whatever the banks say.
Job make_job(JobRequest request, std::string analyst, const Schema& schema, const std::vector<BankStatus>& known);

Offer offer_of(const Job& job);

/// What the job would cost each bank at most, beside what the bank last said that it has left.
Quote quote_of(const Job& job, const std::vector<BankStatus>& known);

}  // namespace hanse
