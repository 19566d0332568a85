"""Secure aggregation, and sweeps of several methods, in a simulation and among real daemons."""

import collections
import json
import re
import statistics

import pytest
from pilot import BANKS, json_lines, transactions

SECURE = {"secure_aggregation": True}
TABLE = "policy.secure_aggregation"


def start_pinned(pilot, honest=(3, 3, 3), settings=None):
    """Three banks that pin each other's keys, as `hanse certs show` gives them."""
    pins = {}
    for name in BANKS:
        shown = pilot.hanse("certs", "show", pilot.bank(name, settings).folder / f"{name}.crt").stdout
        pins[f"{TABLE}.banks.{name}"] = re.search(r"^key +(\w+)", shown, re.MULTILINE)[1]
    for name, count in zip(BANKS, honest, strict=True):
        pilot.banks[name].configure(pins | {f"{TABLE}.honest": count})
    return pilot.start()


def fetch(pilot, job):
    pilot.finish(job)
    out = pilot.root / job
    pilot.analyst("job", "report", job, "--out", out)
    return json.loads((out / "results.json").read_text()), (out / "report.html").read_text()


def size_of(values):
    return statistics.median(abs(value) for value in values)


def assert_masks_cancel(logs):
    """Alone, the masked values are uniform over 64 bits. Summed over the banks, they are as small as noised sums."""
    masked = [[value for entry in log if "masked" in entry for value in entry["noised_answer"]] for log in logs]
    assert all(size_of(values) > 2**60 for values in masked)
    assert max(abs((sum(column) + 2**63) % 2**64 - 2**63) for column in zip(*masked, strict=True)) < 2**45


def test_a_job_masks_all_but_each_banks_metrics_and_says_which_guarantee_holds(pilot, hanse):
    banks = start_pinned(pilot, honest=(3, 2, 3))
    job = pilot.submit(**SECURE, epsilon=2)
    results, report = fetch(pilot, job)
    pilot.settle(job)
    assert results["secure_aggregation"] == {"banks": 3, "honest": 2, "retries": 0}
    assert results["runs"][0]["metrics"]["average_precision"] > 0.4  # Guessing scores 0.1.
    assert set(results["runs"][0]["banks"]) == set(BANKS) and results["cost"]["epsilon"] <= 2
    assert "at least 2 of the 3 are honest" in report and "all other banks together" not in report
    assert_masks_cancel([bank.entries("answer") for bank in banks])
    for bank in banks:
        assert all(("masked" in entry) == (entry["fold"] != "test") for entry in bank.entries("answer"))
        assert not list((bank.folder / "ledger/masks").iterdir())
        pilot.verify(bank)
    hanse("audit", "report", banks[0].folder / "ledger/audit.jsonl", "--out", pilot.root / "statement.html")
    statement = (pilot.root / "statement.html").read_text()
    assert "1/2, masked among 3 banks" in statement and "assuming 3 honest among east" in statement

    results, report = fetch(pilot, pilot.submit())
    assert "secure_aggregation" not in results and "all other banks together" in report
    assert not any("masked" in entry for entry in banks[0].entries("answer") if entry["job"] != job)


def test_no_bank_pays_where_one_has_not_opted_in_or_has_pinned_another_key(pilot):
    east, north, _ = banks = start_pinned(pilot)
    north.stop()
    north.configure({f"{TABLE}.banks.south": "0" * 64})
    north.start()
    assert "north does not pin the key of south" in pilot.failure(pilot.submit(**SECURE))
    east.stop()
    east.configure({key: None for key in east.settings if key.startswith(TABLE)})
    east.start()
    assert "does not allow secure aggregation" in pilot.failure(pilot.submit(**SECURE))
    assert not any(bank.entries("answer") for bank in banks)
    assert "policy states it" in pilot.analyst.refusal("job", "plan", pilot.job_file(**SECURE, honest=3))


def test_after_a_drop_out_the_others_answer_afresh_and_pay_again_even_across_a_restart(pilot):
    east, north, south = start_pinned(pilot, settings={"release_tick": 0.1})
    settings = SECURE | {"epsilon": 2, "quorum": 2, "deadline": 6}
    assert re.search(r"east +4 ", pilot.analyst("job", "plan", pilot.job_file(**settings)).stdout)
    job = pilot.submit(**settings)
    south.logs("batch answered", times=2)
    south.kill()
    east.logs("batch answered", times=5)
    pilot.coordinator.kill()
    pilot.start_coordinator()
    results, report = fetch(pilot, job)

    answers = east.entries("answer")
    again = [entry for entry in answers if entry["run"] > 1_000_000]
    given_up = answers[answers.index(again[0]) - len(again) : answers.index(again[0])]
    assert [entry["epsilon"] for entry in again] == [entry["epsilon"] for entry in given_up]
    for entries, terms in ((given_up, (3, 3, 0)), (again, (2, 2, 1))):
        assert {(e["masked"]["banks"], e["masked"]["honest"], e["masked"]["attempt"]) for e in entries} == {terms}
    assert_masks_cancel(
        [[e for e in bank.entries("answer") if e.get("masked", {}).get("attempt")] for bank in (east, north)]
    )
    paid = sum(entry["epsilon"] for entry in answers if entry["fold"] == "train")
    assert paid == pytest.approx(results["cost"]["epsilon"]) and 2 < paid <= 4
    assert results["secure_aggregation"]["retries"] == len(again) and "paid for again" in report
    assert f"as the coordinator did, the budget is ε = {paid:.5g}" in report
    assert results["runs"][0]["metrics"]["average_precision"] > 0.4
    pilot.verify(east)


def test_a_sweep_of_coefficients_resumes_at_no_cost_and_never_masks_a_local_fit(pilot):
    banks = start_pinned(pilot, settings={"release_tick": 0.1, "policy.budget": 20})
    job = pilot.submit(**SECURE, share="coefficients", epsilon=[8, 16])
    banks[1].logs("batch answered", times=4)
    banks[1].kill()
    pilot.coordinator.kill()
    banks[1].start()
    pilot.start_coordinator()
    results, _ = fetch(pilot, job)
    assert [run["derived"] for run in results["runs"]] == [True, False]
    assert results["cost"]["epsilon"] <= 16 and results["secure_aggregation"]["retries"] == 0
    assert all(run["metrics"]["average_precision"] > 0.4 for run in results["runs"])
    assert_masks_cancel([bank.entries("answer") for bank in banks])
    assert ["masked" in entry for entry in banks[1].entries("answer") if entry["kind"] == "local_fit"] == [False]


def assert_compares(results, report, answers, out):
    """Two models under two mechanisms at two budgets, with every answer in the total."""
    methods = [(model, mechanism) for model in ("logistic", "lda") for mechanism in ("laplace", "gaussian")]
    runs = results["runs"]
    assert [(run["model_kind"], run["mechanism"], run["epsilon"]) for run in runs] == [
        (*method, epsilon) for method in methods for epsilon in (1, 2)
    ]
    for run in runs:
        assert run["model"] == "models/{model_kind}-{mechanism}-epsilon-{epsilon:g}-repeat-0.json".format(**run)
        assert (out / run["model"]).is_file() and results["methods"][run["method"]]["name"] in report
        assert {entry["mechanism"] for entry in answers if entry["run"] == run["run"]} == {run["mechanism"]}
        assert 0.9 * run["epsilon"] < run["cost"]["epsilon"] <= run["epsilon"]
    assert results["cost"]["queries"] == len(answers) and results["cost"]["delta"] == 1e-8


def test_a_job_compares_models_and_mechanisms(pilot):
    banks = pilot.start({"policy.delta": 1e-8, "policy.budget": 30})
    job = pilot.submit(model=["logistic", "lda"], mechanism=["laplace", "gaussian"], epsilon=[1, 2])
    assert_compares(*fetch(pilot, job), banks[0].entries("answer"), pilot.root / job)
    pilot.settle(job)
    assert len(list((banks[0].folder / "models" / job).iterdir())) == 8


@pytest.fixture
def simulate(hanse, tmp_path):
    (tmp_path / "data.csv").write_text(transactions("all", rows=6000))

    def run(*flags, out="out", **options):
        usual = ("--label", "fraud", "--ignore", "id,time", "--repeats", 1, "--no-refine", "--seed", 1)
        return hanse("simulate", tmp_path / "data.csv", *usual, *flags, "--out", tmp_path / out, **options)

    return run


def logs_in(out):
    return [[e for e in json_lines(log) if e["type"] == "answer"] for log in out.glob("banks/*/audit.jsonl")]


def test_a_simulation_compares_methods_under_secure_aggregation_and_repeats_with_a_seed(simulate, hanse, tmp_path):
    flags = ("--model", "logistic,lda", "--mechanism", "laplace,gaussian", "--epsilon", "1,2", "--banks", 5)
    for name in ("again", "out"):
        assert "4 of the 5 banks are honest" in simulate(*flags, "--secure-aggregation", out=name).stdout
    out = tmp_path / "out"
    results = json.loads((out / "results.json").read_text())
    assert results == json.loads((tmp_path / "again/results.json").read_text())
    logs = logs_in(out)
    assert_compares(results, (out / "report.html").read_text(), logs[0], out)
    assert_masks_cancel(logs)
    assert collections.Counter(entry["masked"]["honest"] for entry in logs[0]) == {4: len(logs[0])}
    assert not list(out.rglob("*.key"))
    assert "only a share of the noise" in hanse("audit", "verify", next(out.glob("banks/*/audit.jsonl"))).stdout


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--honest 2", "add secure-aggregation"),
        ("--secure-aggregation --honest 4", "only 3 banks"),
        ("--secure-aggregation --banks 1", "at least two banks"),
        ("--model lda,lda", "lists lda twice"),
        ("--model logistic,svm --share coefficients", "leave out share for svm"),
    ],
)
def test_settings_that_cannot_work_are_refused_and_leave_nothing(simulate, tmp_path, flags, reason):
    assert reason in simulate(*flags.split(), status=1).stderr
    assert not (tmp_path / "out").exists()


def test_a_bank_alone_fits_one_model(hanse, tmp_path):
    (tmp_path / "data.csv").write_text(transactions("one"))
    flags = ("--label", "fraud", "--model", "logistic,lda", "--out", tmp_path / "out")
    assert "name one here" in hanse.refusal("fit", tmp_path / "data.csv", *flags)
