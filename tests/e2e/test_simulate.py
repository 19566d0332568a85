"""hanse simulate, sample and evaluate, as a user runs them."""

import csv
import io
import json
import random
import signal
import subprocess
from collections import Counter, defaultdict
from decimal import Decimal

import pytest

QUICK = ("--label", "fraud", "--epsilon", "2", "--repeats", "1")
HEADER = "x,y,region,day,customer,fraud"


def write_rows(path, rows=4000, fraud_rate=0.1, seed=1):
    draw = random.Random(seed)
    lines = [HEADER]
    for row in range(rows):
        fraud = int(draw.random() < fraud_rate)
        region = draw.choice(["north", "north", "south", "east"])
        x, y = draw.gauss(2 * fraud, 1), draw.gauss(0, 1)
        lines.append(f"{x:.4f},{y:.4f},{region},{row // 40},c{row % 500},{fraud}")
    path.write_text("\n".join(lines) + "\n")
    return path


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def results_in(folder):
    return json.loads((folder / "results.json").read_text())


@pytest.fixture
def data(tmp_path):
    return write_rows(tmp_path / "data.csv")


@pytest.fixture
def simulate(hanse, data, tmp_path):
    def run(*flags, out="out"):
        hanse("simulate", data, *QUICK, *flags, "--out", tmp_path / out)
        return results_in(tmp_path / out)

    return run


@pytest.fixture(scope="module")
def demo(hanse, tmp_path_factory):
    out = tmp_path_factory.mktemp("demo")
    printed = hanse("simulate", "--seed", 1, "--out", out).stdout
    assert str(out / "report.html") in printed and "not a private release" in printed
    return out


def test_the_demo_sweeps_seven_budgets_and_approaches_the_pooled_model(demo):
    results = results_in(demo)
    assert Counter(run["epsilon"] for run in results["runs"]) == dict.fromkeys([0.1, 0.25, 0.5, 1, 2, 4, 8], 5)
    pooled = results["methods"][0]["pooled"]["metrics"]["average_precision"]
    assert all(run["metrics"]["average_precision"] > 0.9 * pooled for run in results["runs"] if run["epsilon"] == 8)
    assert all(alone["metrics"]["average_precision"] < pooled for alone in results["methods"][0]["alone"].values())
    assert {entry.name for entry in demo.iterdir()} == {"banks", "models", "report.html", "results.csv", "results.json"}


def test_in_each_log_and_fold_a_runs_entries_add_up_to_at_most_its_epsilon(hanse, demo):
    results = results_in(demo)
    runs = {run["run"]: run for run in results["runs"]}
    for bank in results["banks"]:
        log = demo / "banks" / bank["name"] / "audit.jsonl"
        hanse("audit", "verify", log)
        spent, folds = defaultdict(Decimal), defaultdict(Decimal)
        for line in log.read_text().splitlines():
            entry = json.loads(line, parse_float=Decimal)
            if entry["type"] == "answer":
                spent[entry["run"], entry["fold"]] += entry["epsilon"]
                folds[entry["fold"]] += entry["epsilon"]
        assert {run for run, _ in spent} == set(runs)
        for (run, fold), epsilon in spent.items():
            assert epsilon <= Decimal(str(runs[run]["epsilon"]))
            assert runs[run]["cost"]["folds"][fold] == pytest.approx(float(epsilon))
        assert results["cost"]["epsilon"] == pytest.approx(float(max(folds.values())))


def test_the_csv_and_the_json_agree_and_say_where_they_come_from(demo):
    lines = read_csv((demo / "results.csv").read_text())
    assert {line["origin"] for line in lines} == {"simulation"}
    scores = {line["model"]: float(line["average_precision"]) for line in lines if line["tested_at"] == "all banks"}
    for run in results_in(demo)["runs"]:
        assert scores[run["model"]] == run["metrics"]["average_precision"]
        assert json.loads((demo / run["model"]).read_text())["origin"] == "simulation"
        assert sum(bank["metrics"]["frauds"] for bank in run["banks"].values()) == run["metrics"]["frauds"]


def test_scoring_with_a_runs_model_reproduces_its_metrics(hanse, simulate, tmp_path):
    test = write_rows(tmp_path / "test.csv", rows=1000, seed=2)
    (run,) = simulate("--test", test)["runs"]
    model = tmp_path / "out" / run["model"]
    rows = [
        (float(row["score"]), row["fraud"] == "1")
        for row in read_csv(hanse("score", model, test, "--keep", "fraud").stdout)
    ]
    labels_from = lambda cut: [fraud for score, fraud in rows if score >= cut]  # noqa: E731
    precisions = [sum(labels_from(score)) / len(labels_from(score)) for score, fraud in rows if fraud]
    assert run["metrics"]["average_precision"] == pytest.approx(sum(precisions) / len(precisions))
    assert run["metrics"]["true_positives"] == sum(labels_from(run["threshold"]))
    assert run["metrics"]["brier"] == pytest.approx(sum((score - fraud) ** 2 for score, fraud in rows) / 1000, abs=1e-6)
    assert json.loads(hanse("evaluate", model, test, "--json").stdout)["metrics"] == pytest.approx(run["metrics"])


def test_a_seed_repeats_a_simulation_and_without_one_the_noise_is_fresh(simulate):
    assert simulate("--seed", 7, out="a") == simulate("--seed", 7, out="b")
    assert simulate(out="c")["runs"] != simulate(out="d")["runs"]


def test_three_tenths_of_each_class_are_held_out(simulate, data):
    frauds = sum(row["fraud"] == "1" for row in read_csv(data.read_text()))
    metrics = simulate()["runs"][0]["metrics"]
    assert metrics["frauds"] == pytest.approx(0.3 * frauds, abs=0.5)
    assert metrics["rows"] == pytest.approx(1200, abs=1)


def test_the_latest_rows_are_held_out_where_a_time_is_named(simulate, data):
    latest = [row for row in read_csv(data.read_text()) if int(row["day"]) >= 70]
    metrics = simulate("--time", "day")["runs"][0]["metrics"]
    assert (metrics["rows"], metrics["frauds"]) == (1200, sum(row["fraud"] == "1" for row in latest))


def test_a_customers_eight_rows_stay_together(simulate):
    results = simulate("--customer", "customer", "--banks", 5)
    sizes = [bank["training_rows"] for bank in results["banks"]]
    sizes += [bank["metrics"]["rows"] for bank in results["runs"][0]["banks"].values()]
    assert results["unit"] == "customer" and sum(sizes) == 4000 and all(size % 8 == 0 for size in sizes)


def test_a_split_by_a_column_gives_each_value_its_own_bank(simulate, data):
    results = simulate("--split", "by:region")
    tested = results["runs"][0]["banks"]
    sizes = {bank["name"]: bank["training_rows"] + tested[bank["name"]]["metrics"]["rows"] for bank in results["banks"]}
    assert sizes == Counter(row["region"] for row in read_csv(data.read_text()))


def test_an_uneven_split_makes_the_largest_bank_ten_times_the_smallest(simulate):
    first, _, last = (bank["training_rows"] for bank in simulate("--split", "uneven", "--seed", 1)["banks"])
    assert 8 < first / last < 13


def test_a_job_file_sets_what_flags_set_and_a_flag_overrides_it(hanse, simulate, tmp_path):
    job = tmp_path / "job.toml"
    job.write_text(
        'data = "data.csv"\nlabel = "fraud"\nepsilon = [2]\nrepeats = 4\nbanks = 2\nseed = 3\nout = "filed"\n'
    )
    hanse("simulate", "--repeats", 1, "--job", job)
    assert results_in(tmp_path / "filed") == simulate("--banks", 2, "--seed", 3)
    job.write_text("epsilom = 1\n")
    assert "epsilom" in hanse.refusal("simulate", "--job", job)


@pytest.mark.parametrize(
    ("fraud_rate", "flags", "message"),
    [
        (0, (), "no frauds"),
        (1, (), "no genuine rows"),
        (0.1, ("--epsilon", "0"), "epsilon is '0'"),
        (0.1, ("--banks", "0"), "banks is 0"),
        (0.1, ("--split", "region"), "by:COLUMN"),
        (0.1, ("--split", "by:x"), "--banks"),
        (0.1, ("--test", "absent.csv"), "absent.csv"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(hanse, tmp_path, fraud_rate, flags, message):
    data = write_rows(tmp_path / "data.csv", fraud_rate=fraud_rate)
    assert message in hanse.refusal("simulate", data, "--label", "fraud", *flags, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_earlier_results_are_never_overwritten(hanse, demo):
    before = (demo / "results.json").read_bytes()
    assert "already holds results" in hanse.refusal("simulate", "--out", demo)
    assert (demo / "results.json").read_bytes() == before


def test_an_interrupt_leaves_nothing_behind(hanse, tmp_path):
    command = hanse.command("simulate", "--repeats", 100, "--out", tmp_path / "out")
    heeding = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731  A background job inherits SIG_IGN.
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, preexec_fn=heeding
    ) as process:
        next(line for line in process.stderr if "round" in line)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=120) == -signal.SIGINT
    assert list(tmp_path.iterdir()) == []


def test_a_sample_banks_file_reads_under_the_sample_schema(hanse, tmp_path):
    hanse("sample", "--out", tmp_path)
    assert sorted(path.stem for path in tmp_path.glob("*.csv")) == ["national", "regional", "savings"]
    hanse("simulate", tmp_path / "savings.csv", "--schema", tmp_path / "schema.toml", "--epsilon", 8, "--out", tmp_path)
    assert results_in(tmp_path)["runs"][0]["metrics"]["roc_auc"] > 0.8
