"""Jobs from plan to report, under each bank's policy, and what operators see meanwhile."""

import json
import re
import shutil
import time
import urllib.error

import pytest
from pilot import eventually, json_lines, transactions

SLOW = {"release_tick": 0.3}


def spent(bank):
    return float(re.search(r"([\d.e-]+) spent, ", bank("participant", "status").stdout)[1])


def test_a_job_costs_what_was_planned_and_every_bank_gets_the_model(pilot, hanse):
    banks = pilot.start()
    plan = pilot.analyst("job", "plan", pilot.job_file(epsilon=2)).stdout
    assert all(re.search(rf"{bank.name} +2 +10 +10", plan) for bank in banks)
    assert not banks[0].entries("offer")
    job = pilot.analyst("job", "submit", pilot.job_file(epsilon=2), "--out", pilot.root / "out").stdout.split()[0]
    pilot.settle(job)
    (run,) = json.loads((pilot.root / "out/results.json").read_text())["runs"]
    assert run["metrics"]["average_precision"] > 0.4  # Guessing scores 0.1.
    for bank in banks:
        (model,) = (bank.folder / "models" / job).iterdir()
        assert model.read_text() == (pilot.root / "out" / run["model"]).read_text()
        assert 1.5 < spent(bank) <= 2
        pilot.verify(bank)
    assert "is not empty" in pilot.analyst.refusal("job", "report", job, "--out", pilot.root / "out")


def test_a_sweep_that_one_bank_cannot_afford_is_refused_before_any_bank_spends(pilot):
    pilot.bank("south", {"policy.budget": 3})
    banks = pilot.start()
    sweep = {"epsilon": [1, 2], "repeats": 2}
    assert "south cannot take this job" in pilot.analyst.refusal("job", "plan", pilot.job_file(**sweep))
    job = pilot.submit(**sweep)
    assert re.search("job refused: .*south refused the offer: .*has 3 left", pilot.failure(job))
    pilot.settle(job)
    for bank in banks:
        assert not bank.entries("answer")
        assert "0 spent, 0 reserved" in bank("participant", "status").stdout


def run_to_report(pilot, **settings):
    """The job's id, its results and its report."""
    out = pilot.root / "out"
    job = pilot.analyst("job", "submit", pilot.job_file(**settings), "--out", out).stdout.split()[0]
    pilot.settle(job)
    return job, json.loads((out / "results.json").read_text()), (out / "report.html").read_text()


def test_a_sweep_of_coefficients_costs_its_largest_budget_and_marks_the_others_as_derived(pilot):
    banks = pilot.start({"policy.budget": 2})
    sweep = {"epsilon": [0.5, 1, 2], "share": "coefficients"}
    plan = pilot.analyst("job", "plan", pilot.job_file(**sweep)).stdout
    assert "derived from the largest, so 2 of the runs cost nothing to train" in plan
    assert re.search("north +2 +2 +2", plan)
    _, results, report = run_to_report(pilot, **sweep)
    assert [(run["epsilon"], run["derived"]) for run in results["runs"]] == [(0.5, True), (1, True), (2, False)]
    assert "what a smaller ε would have given" in report
    for bank in banks:
        assert 1.8 < spent(bank) <= 2
        assert len({answer["run"] for answer in bank.entries("answer") if answer["kind"] == "local_fit"}) == 1
        pilot.verify(bank)


def test_a_gaussian_job_is_charged_in_rho_and_the_report_names_the_bank_that_allows_none(pilot):
    south = pilot.bank("south")
    east, north, _ = pilot.start({"policy.delta": 1e-6})
    gaussian = {"mechanism": "gaussian", "delta": 1e-6}
    assert "south cannot take this job" in pilot.analyst.refusal("job", "plan", pilot.job_file(**gaussian))
    plan = pilot.analyst("job", "plan", pilot.job_file(**gaussian, quorum=2)).stdout
    assert re.search("north +1 +10 +10 +1e-06", plan) and "would go on without south" in plan
    job, results, report = run_to_report(pilot, **gaussian, quorum=2)
    for bank in (east, north):
        on_test_rows = sum(answer["rho"] for answer in bank.entries("answer") if answer["fold"] == "test")
        assert on_test_rows == pytest.approx(0.024356, abs=1e-6)  # Canonne, Kamath and Steinke, for ε = 1.
        assert spent(bank) == pytest.approx(1, abs=1e-5)
        pilot.verify(bank)
    assert [absence["bank"] for absence in results["missing"]] == ["south"]
    assert re.search("<b>south</b>: refused the offer: .*Laplace noise only", report)
    assert spent(south) == 0 and not (south.folder / "models" / job).exists()


def test_a_job_waits_for_the_operator_who_approves_or_rejects_it(pilot):
    north = pilot.bank("north", {"policy.approval": True})
    banks = pilot.start()
    job = pilot.submit(description="For the board")
    north.logs("job awaits approval", job)
    assert "For the board" in north("participant", "status").stdout
    eventually(lambda: "waiting for approval at north" in pilot.analyst("job", "status").stdout)
    assert not any(bank.entries("answer") for bank in banks)
    north("participant", "approve", job)
    pilot.finish(job)

    job = pilot.submit()
    north.logs("job awaits approval", job)
    north("participant", "reject", job)
    assert "north refused the offer" in pilot.failure(job)
    assert "north was not given its operator's approval in time" in pilot.failure(pilot.submit(approval_deadline=0.1))


def test_no_reply_leaves_before_its_tick(pilot):
    north = pilot.bank("north", {"release_tick": 0.1})
    pilot.start()
    began = time.monotonic()
    pilot.settle(pilot.submit())
    assert time.monotonic() - began >= 0.1 * (len(north.events("batch answered")) + 2)


def test_cancelling_frees_the_budget_and_the_queue_goes_on(pilot):
    banks = pilot.start(SLOW)
    first, second, third = pilot.submit(epsilon=9.5), pilot.submit(), pilot.submit(epsilon=1)
    banks[0].logs("batch answered")
    for job in (second, first):
        pilot.analyst("job", "cancel", job)
    assert "job cancelled" in pilot.failure(first)
    assert "has no report" in pilot.analyst.refusal("job", "report", first, "--out", pilot.root / "out")
    banks[0].logs("batch answered", third)
    assert {entry["job"] for entry in banks[0].entries("answer")} == {first, third}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"epsilom": 1}, "line 1: epsilom is not a known setting"),
        ({"epsilon": -1}, "line 1: epsilon"),
        ({"banks": ["north"], "quorum": 2}, "quorum is 2"),
        ({"banks": ["../north"]}, "a bank's name"),
        ({"banks": ["north"], "deadline": 0}, "a deadline is 0"),
        ({}, "no bank has joined"),
        ({"banks": ["north"], "epsilon": [1, 2], "repeats": 1000000}, "repeats|runs"),
        ({"banks": ["north"], "epsilon": 0.00001}, "epsilon|ε"),
    ],
)
def test_a_bad_job_or_one_past_a_limit_is_refused_when_it_is_planned(pilot, settings, message):
    pilot.start_coordinator()
    for command in ("plan", "submit"):
        assert re.search(message, pilot.analyst.refusal("job", command, pilot.job_file(**settings)))
    assert pilot.analyst("job", "status").stdout == ""


def test_refreshed_data_is_used_without_refreshing_the_budget_and_a_bad_file_stays_at_the_bank(pilot):
    north = pilot.bank("north", {"data.refresh": 0.1, "policy.budget": 2.5})
    pilot.start()
    pilot.finish(pilot.submit(epsilon=1))
    (north.folder / "data.csv").write_text(transactions("north") + "9999,2020-01-01 00:00:00,SECRET,web,0\n")
    assert "SECRET" in north.logs("data not refreshed")["reason"]
    pilot.finish(pilot.submit(epsilon=1))
    (north.folder / "data.csv").write_text(transactions("north", rows=3000))
    north.logs("data loaded", times=2)
    assert len(north.entries("data")) == 2
    assert "north refused the offer" in pilot.failure(pilot.submit(epsilon=1))
    shared = [
        north.folder / "ledger/audit.jsonl",
        *filter(lambda path: path.is_file(), pilot.coordinator.folder.rglob("*")),
    ]
    assert not any(b"SECRET" in path.read_bytes() for path in shared)


def test_check_names_each_problem_and_works_beside_the_daemon(pilot):
    north = pilot.bank("north", {"data.until": "2020-05-31"})
    assert "FAILED connection: cannot connect" in north("participant", "check", status=1).stdout
    pilot.start()
    assert "1000 rows are in use" in north("participant", "check").stdout
    (north.folder / "data.csv").write_text("id,time,channel,fraud\n")
    assert re.search("FAILED data: .*amount", north("participant", "check", status=1).stdout)


def test_a_bank_maps_its_own_names_and_labels_and_leaves_out_rows_that_have_not_matured(pilot):
    own = {"data.columns.amount": "BETRAG", "data.fraud": ["chargeback"], "data.genuine": ["cleared"]}
    north = pilot.bank("north", own | {"data.maturity_days": 90})
    rows = (
        transactions("north").replace("amount", "BETRAG").replace(",1\n", ",chargeback\n").replace(",0\n", ",cleared\n")
    )
    (north.folder / "data.csv").write_text(rows + time.strftime("9999,%Y-%m-%d 00:00:00,5.00,web,cleared\n"))
    pilot.start()
    assert "2000 rows are in use" in north("participant", "check").stdout
    assert "east, north, south took part" in pilot.finish(pilot.submit())


def test_a_daemon_needs_a_budget_and_a_ledger_of_its_own(pilot):
    north = pilot.start()[1]
    assert "in use" in north.refusal("participant", "run")
    north.stop()
    shutil.rmtree(north.folder / "ledger")
    assert "ledger" in north.refusal("participant", "run")
    assert not (north.folder / "ledger/audit.jsonl").exists()
    north.configure({"policy.budget": None})
    assert "budget is missing" in north.refusal("participant", "run")


def test_a_ledger_behind_the_coordinators_receipt_stops_the_daemon_until_it_is_restored(pilot):
    north = pilot.bank("north")
    shutil.copytree(north.folder / "ledger", pilot.root / "backup")
    pilot.start()
    pilot.settle(pilot.submit())
    north.stop()
    shutil.rmtree(north.folder / "ledger")
    shutil.copytree(pilot.root / "backup", north.folder / "ledger")
    assert "receipt" in north.refusal("participant", "run")
    north("participant", "restore", "--reason", "The disk failed")
    north.configure({"policy.budget": 12})
    assert "10 spent, 0 reserved, 2 left" in north("participant", "raise-budget", "--reason", "The board agreed").stdout
    north.start()
    pilot.finish(pilot.submit())


def test_later_jobs_do_not_replace_the_receipt_that_the_coordinator_holds_for_an_earlier_one(pilot):
    north = pilot.start()[1]
    pilot.settle(pilot.submit())
    pilot.coordinator.stop()
    pilot.start_coordinator()
    pilot.settle(pilot.submit())
    receipts = json_lines(pilot.coordinator.folder / "state/banks/north/receipts.jsonl")
    assert [receipt["entries"] for receipt in receipts] == [end["line"] for end in north.entries("end")]
    pilot.verify(north)


def test_the_status_page_shows_banks_budgets_jobs_and_reports_and_changes_nothing(pilot):
    banks = pilot.start()
    job = pilot.submit(description="<script>alert(1)</script>")
    pilot.settle(job)
    banks[0].stop()
    eventually(lambda: 'hanse_bank_connected{bank="east"} 0\n' in pilot.get("/metrics"))
    metrics = dict(line.split() for line in pilot.get("/metrics").splitlines() if not line.startswith("#"))
    assert metrics['hanse_jobs{state="finished"}'] == "1"
    assert float(metrics['hanse_bank_spent_epsilon{bank="north"}']) == pytest.approx(spent(banks[1]), rel=1e-5)
    assert pilot.get("/health") == "ok\n"
    page = pilot.get("/")
    assert "&lt;script&gt;alert(1)" in page and "<script>alert" not in page
    assert "north" in pilot.get("/" + re.search(r'href="(jobs/[^"]+)"', page)[1])
    for path, options, code in [
        ("/", {"data": b""}, 405),
        (f"/jobs/{job}/../../../hub.key", {}, 404),
        ("/", {"headers": {"Host": "rebound.example.org"}}, 403),
    ]:
        with pytest.raises(urllib.error.HTTPError) as refusal:
            pilot.get(path, **options)
        with refusal.value:
            assert refusal.value.code == code
