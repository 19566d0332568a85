// Recurring payments and profiles.
#include "app/log_jobs.hpp"
#include "common/base/settings_file.hpp"
#include "python/native/tables.hpp"
#include "python/native/values.hpp"
#include "python/native/watch.hpp"

namespace hanse::python {
namespace {

template <class Job>
Job log_job_of(void (*read)(const Settings&, Job&), const py::object& data, const Path& path) {
  const Settings settings = Settings::load(path);
  Job job;
  read(settings, job);
  settings.finish();
  place_rows(job.data, data);
  return job;
}

struct FoundSeries {
  transactions::TransactionLog log;
  std::vector<transactions::Series> series;
};

/// Dates are days since 1970.
py::list series_rows(const FoundSeries& found) {
  py::list rows;
  for (const transactions::Series& one : found.series) {
    const transactions::Transaction& first = one.payments.front();
    rows.append(py::make_tuple(text_of(found.log.accounts[first.account].name),
                               text_of(found.log.directions[first.direction]), period_text(one), one.payments.size(),
                               one.usual_amount, first.day, one.payments.back().day, one.next_day, one.stopped));
  }
  return rows;
}

py::tuple find_recurring(const py::object& data, const Path& settings, const py::object& progress) {
  const auto work = [job = log_job_of(transactions::read_log_job, data, settings)](const Checkpoint& checkpoint) {
    checkpoint("Reading the log");
    FoundSeries found{read_transaction_log(job.data, job.columns)};
    checkpoint("Finding series");
    found.series = find_series(found.log, job.method);
    return found;
  };
  const FoundSeries found = result_of(work, progress);
  return py::make_tuple(buffer_of(series_numbers(found.log, found.series)), series_rows(found));
}

py::tuple make_profile(const py::object& data, const Path& settings, const py::object& progress) {
  const auto work = [job = log_job_of(transactions::read_profile_job, data, settings)](const Checkpoint& checkpoint) {
    checkpoint("Reading the log");
    const auto log = read_transaction_log(job.data, job.columns);
    checkpoint("Profiling");
    const auto profile = profile_of(log, job.filter);
    return std::array{to_json_text(profile), to_text(profile), page_of(job, log, profile)};
  };
  const auto [json, text, page] = result_of(work, progress);
  return py::make_tuple(json, text_of(text), text_of(page));
}

}  // namespace

void bind_transactions(py::module_& module) {
  module.def("recurring", find_recurring);
  module.def("profile", make_profile);
  module.def("write_profile", transactions::write_profile);
}

}  // namespace hanse::python
