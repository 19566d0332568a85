// An analyst's requests to a coordinator, and an auditor's check of a log. Like a command, each request connects anew.
#include "app/follow_job.hpp"
#include "common/audit/findings.hpp"
#include "common/base/printable.hpp"
#include "coordinator/job.hpp"
#include "python/native/values.hpp"
#include "python/native/watch.hpp"

namespace hanse::python {
namespace {

using namespace py::literals;

py::str words_of(std::string_view peers_text) { return text_of(printable(peers_text)); }

py::dict dict_of(const JobStatus& status) {
  py::list banks;
  for (const std::string& bank : status.banks) banks.append(words_of(bank));
  return py::dict("id"_a = words_of(status.job), "state"_a = name_of(status.state),
                  "detail"_a = words_of(status.detail), "analyst"_a = words_of(status.analyst),
                  "description"_a = words_of(status.description), "banks"_a = banks);
}

template <class Request>
auto ask(const Path& config, const Request& request, const py::object& progress = py::none()) {
  const auto work = [config, request](const Checkpoint& checkpoint) {
    Analyst analyst(config);
    return request(analyst, checkpoint);
  };
  return result_of(work, progress);
}

py::list plan_job(const Path& config, const Path& settings) {
  const Quote quote =
      ask(config, [job = read_job_file(settings)](Analyst& analyst, auto&) { return analyst.plan(job); });
  py::list banks;
  for (const BankQuote& bank : quote.banks) {
    banks.append(py::dict("bank"_a = words_of(bank.bank), "cost"_a = bank.cost, "left"_a = bank.budget.left,
                          "budget"_a = bank.budget.total, "delta"_a = bank.budget.delta, "connected"_a = bank.connected,
                          "problem"_a = words_of(bank.problem)));
  }
  return banks;
}

py::dict submit_job(const Path& config, const Path& settings) {
  return dict_of(ask(config, [job = read_job_file(settings)](Analyst& analyst, auto&) { return analyst.submit(job); }));
}

py::list list_jobs(const Path& config, const std::string& id) {
  py::list jobs;
  for (const JobStatus& status : ask(config, [id](Analyst& analyst, auto&) { return analyst.status(id); })) {
    jobs.append(dict_of(status));
  }
  return jobs;
}

py::dict cancel_job(const Path& config, const std::string& id) {
  return dict_of(ask(config, [id](Analyst& analyst, auto&) { return analyst.cancel(id); }));
}

void finish_job(const Path& config, const std::string& id, const Path& out, const py::object& progress) {
  Analyst::check_report_folder(out);
  const auto request = [id, out](Analyst& analyst, const Checkpoint& checkpoint) {
    follow_job(analyst, id, [&](const JobStatus& now) {
      checkpoint(fmt::format("{} {}", name_of(now.state), printable(now.detail)));
    });
    return analyst.report(id, out);
  };
  ask(config, request, progress);
}

audit::Evidence evidence_of(const Path& log, const std::optional<Path>& authority,
                            const std::optional<Path>& revocations, const std::vector<Path>& receipts) {
  return {log, authority.value_or(Path()), revocations.value_or(Path()), receipts};
}

py::dict verify_log(const audit::Evidence& evidence) {
  const auto work = [evidence](const Checkpoint& checkpoint) {
    return audit::examine(evidence, [&](const audit::Entry&) { checkpoint(""); });
  };
  const audit::Findings findings = result_of(work, py::none());
  const audit::Account& account = findings.log.account();
  return py::dict("bank"_a = account.terms().bank, "spent"_a = account.epsilon_of(account.spent()),
                  "budget"_a = account.terms().budget.value(), "delta"_a = account.terms().delta,
                  "checked"_a = findings.checked, "unchecked"_a = findings.unchecked, "notes"_a = findings.notes,
                  "summary"_a = text_of(to_text(findings)));
}

py::str statement_of(const audit::Evidence& evidence) {
  return text_of(result_of([evidence](const Checkpoint&) { return audit::statement_page(evidence); }, py::none()));
}

}  // namespace

void bind_pilot(py::module_& module) {
  module.def("plan_job", plan_job);
  module.def("submit_job", submit_job);
  module.def("list_jobs", list_jobs);
  module.def("cancel_job", cancel_job);
  module.def("finish_job", finish_job);
  py::class_<audit::Evidence>(module, "Evidence")
      .def(py::init(&evidence_of))
      .def("verify", verify_log)
      .def("statement", statement_of);
}

}  // namespace hanse::python
