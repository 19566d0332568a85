"""The other classifiers, self-training and the cascade in a federation, and their papers' experiments."""

import csv
import functools
import json
import random
import statistics

import pytest
from test_jobs import spent


def clusters(path, rows, seed, width=20, one_in=5):
    """Two Gaussian classes, far apart. Few labels misjudge their shape, which the unlabelled rows show."""
    draw = random.Random(seed)
    with path.open("w") as file:
        writer = csv.writer(file)
        writer.writerow([*(f"x{column}" for column in range(width)), "fraud"])
        for row in range(rows):
            fraud = int(row % one_in == 0)
            writer.writerow([*(round(draw.gauss(4 * fraud / width**0.5, 1), 3) for _ in range(width)), fraud])
    return path


def results(folder):
    return list(csv.DictReader((folder / "results.csv").read_text().splitlines()))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clusters")
    return [
        clusters(folder / "train.csv", 6000, 1),
        "--test",
        clusters(folder / "test.csv", 4000, 2),
        "--label",
        "fraud",
    ]


@pytest.mark.parametrize("flags", ["--model svm", "--model lda", "--model qda", "--cascade", "--self-train"])
def test_a_simulation_gives_a_model_that_scores_as_it_was_measured(hanse, data, tmp_path, flags):
    hanse("simulate", *data, *flags.split(), "--epsilon", 8, "--repeats", 1, "--seed", 1, "--out", tmp_path)
    (run,) = json.loads((tmp_path / "results.json").read_text())["runs"]
    measured = json.loads(hanse("evaluate", tmp_path / run["model"], data[2], "--json").stdout)["metrics"]
    assert measured["average_precision"] == pytest.approx(run["metrics"]["average_precision"])
    assert measured["average_precision"] > 0.85  # Guessing scores 0.2.


def test_a_job_runs_a_cascade_within_its_epsilon(pilot):
    banks = pilot.start()
    job = pilot.job_file(epsilon=4, model="qda", cascade=True)
    pilot.settle(pilot.analyst("job", "submit", job, "--out", pilot.root / "out").stdout.split()[0])
    (run,) = json.loads((pilot.root / "out/results.json").read_text())["runs"]
    assert run["metrics"]["average_precision"] > 0.4  # Guessing scores 0.1.
    for bank in banks:
        assert 2 < spent(bank) <= 4


@pytest.mark.parametrize(
    ("flags", "reason"),
    [("--sampling smote", "cannot be private"), ("--labelled 0", "above 0"), ("--stages 2", "add cascade")],
)
def test_a_setting_that_cannot_work_is_refused(hanse, data, tmp_path, flags, reason):
    assert reason in hanse.refusal("simulate", *data, *flags.split(), "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def habits(path, rows, seed):
    """Twenty categories, in each of which frauds favour two of nine levels. Few labels cannot weigh 180 levels."""
    draw = random.Random(seed)
    with path.open("w") as file:
        writer = csv.writer(file)
        writer.writerow([*(f"x{column}" for column in range(20)), "fraud"])
        for row in range(rows):
            fraud = int(row % 5 == 0)
            risky = (draw.random() < (0.55 if fraud else 0.2) for _ in range(20))
            writer.writerow([*(draw.choice("ab" if one else "cdefghi") for one in risky), fraud])
    return path


@pytest.mark.parametrize("model", ["logistic", "svm", "lda", "qda"])
def test_self_training_gains_where_unlabelled_rows_must_help_and_stays_calibrated(hanse, tmp_path, model):
    make = functools.partial(clusters, width=30, one_in=6) if model == "qda" else habits
    train, test = (make(tmp_path / f"{seed}.csv", 8000, seed) for seed in (1, 2))

    def measure(seed, *flags):
        out = tmp_path / f"{seed}-{len(flags)}"
        hanse(
            "fit", train, "--label", "fraud", "--model", model, "--labelled", 0.1, "--seed", seed, *flags, "--out", out
        )
        return json.loads(hanse("evaluate", out / "model.json", test, "--json").stdout)["metrics"]

    pairs = [(measure(seed), measure(seed, "--self-train")) for seed in range(4)]
    gains = [after["average_precision"] - before["average_precision"] for before, after in pairs]
    assert min(gains) >= 0 and statistics.mean(gains) > 0.01
    assert statistics.mean(after["brier"] - before["brier"] for before, after in pairs) < 0


def test_the_self_training_experiment_runs_each_table_and_the_grid(hanse, data, tmp_path):
    hanse("experiment", "self-training", *data, "--models", "qda", "--out", tmp_path)
    rows = results(tmp_path)
    assert len(rows) == 3 * 2 * 2 + 30
    assert min(float(row["average_precision"]) for row in rows) > 0.5  # Guessing scores 0.2.
    assert "Parameter grid for lda" in (tmp_path / "report.html").read_text()
    assert "already holds results" in hanse.refusal("experiment", "self-training", *data, "--out", tmp_path)


def test_the_cascade_experiment_compares_it_with_one_stage(hanse, data, tmp_path):
    hanse("experiment", "cascade", *data, "--repeats", 1, "--out", tmp_path)
    bagging, cascade = results(tmp_path)
    assert int(bagging["stages"]) == 1 < int(cascade["stages"])
    assert min(float(bagging["f1"]), float(cascade["f1"])) > 0.8
    assert f"{float(cascade['f1']):.3f}" in (tmp_path / "report.html").read_text()
