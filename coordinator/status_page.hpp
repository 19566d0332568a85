// What the coordinator shows over HTTP: a page of banks, budgets and jobs, each job's report, health and metrics.
#pragma once

#include "common/net/http.hpp"
#include "coordinator/job_queue.hpp"

namespace hanse {

std::optional<HttpPage> status_page(std::string_view path, const Roster& roster, const JobQueue& jobs);

}  // namespace hanse
