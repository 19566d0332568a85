"""hanse fit: a bank alone, its samplers, refinement, and awkward data."""

import csv
import io
import json
import math
import random
import statistics

import pytest

MODELS = ["logistic", "svm", "lda", "qda", "forest", "boosted"]
SAMPLERS = ["uniform", "under", "smote", "mvc", "mmse"]


def generate(count, seed):
    """Fraud follows x and the channel, and is far likelier where z is missing and x is low."""
    draw = random.Random(seed)
    rows = []
    for _ in range(count):
        x, z, channel = draw.gauss(0, 1), draw.gauss(0, 1), draw.choice(["card", "wire", "cash"])
        missing = draw.random() < 0.05
        log_odds = -4.5 + 1.5 * x + (channel == "wire") + 7 * (missing and x < 0)
        fraud = draw.random() < 1 / (1 + math.exp(-log_odds))
        rows.append({"x": round(x, 4), "z": "" if missing else round(z, 4), "channel": channel, "fraud": int(fraud)})
    return rows


ROWS, TEST = generate(12_000, 1), generate(12_000, 2)


class Bank:
    def __init__(self, hanse, folder):
        self.hanse, self.folder, self.files = hanse, folder, 0

    def write(self, rows):
        self.files += 1
        path = self.folder / f"{self.files}.csv"
        with path.open("w") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return path

    def fit(self, rows, *flags):
        data = self.write(rows)
        self.hanse("fit", data, "--label", "fraud", *flags, "--out", data.with_suffix(""))
        return data.with_suffix("") / "model.json"

    def refusal(self, rows, *flags):
        message = self.hanse.refusal("fit", self.write(rows), "--label", "fraud", *flags, "--out", self.folder / "no")
        assert not (self.folder / "no").exists()
        return message

    def scores(self, model, rows):
        return [
            float(r["score"]) for r in csv.DictReader(io.StringIO(self.hanse("score", model, self.write(rows)).stdout))
        ]

    def metrics(self, model):
        return json.loads(self.hanse("evaluate", model, self.write(TEST), "--json").stdout)["metrics"]

    def precision(self, model):
        return self.metrics(model)["average_precision"]


@pytest.fixture
def bank(hanse, tmp_path):
    return Bank(hanse, tmp_path)


@pytest.mark.parametrize("model", ["forest", "boosted"])
def test_trees_learn_from_missing_values_and_get_a_useful_threshold(bank, model):
    metrics = bank.metrics(bank.fit(ROWS, "--model", model))
    assert metrics["average_precision"] > bank.precision(bank.fit(ROWS, "--plain")) + 0.1
    assert metrics["f1"] > 0.35


@pytest.mark.parametrize("model", ["forest", "boosted"])
def test_copies_of_the_genuine_rows_do_not_lower_the_threshold(bank, model):
    rows = [row for row in ROWS[:6000] for _ in range(1 if row["fraud"] else 8)]
    random.Random(1).shuffle(rows)
    fitted = bank.fit(rows, "--model", model)
    scored = list(zip(bank.scores(fitted, TEST), (row["fraud"] for row in TEST), strict=True))

    def f1(threshold):
        flagged = [fraud for score, fraud in scored if score >= threshold]
        return 2 * sum(flagged) / (sum(flagged) + 8 * flagged.count(0) + sum(fraud for _, fraud in scored))

    assert f1(json.loads(fitted.read_text())["threshold"]) > 0.85 * max(f1(step / 50) for step in range(1, 50))


@pytest.mark.parametrize("model", MODELS[:4])
def test_the_default_features_follow_a_risk_that_is_high_at_both_ends(bank, model):
    def bent(rows):
        return [{"x": math.exp(3 * row["x"]), "fraud": int(abs(row["x"]) > 2)} for row in rows]

    def precision(*flags):
        fitted = bank.fit(bent(ROWS), "--model", model, *flags)
        done = bank.hanse("evaluate", fitted, bank.write(bent(TEST)), "--json")
        return json.loads(done.stdout)["metrics"]["average_precision"]

    assert precision() > precision("--plain") + 0.1


@pytest.mark.parametrize("model", ["logistic", "boosted"])
@pytest.mark.parametrize("sampling", SAMPLERS)
def test_sampled_models_predict_the_true_rate(bank, sampling, model):
    size = [] if sampling in ("under", "smote") else ["--sample-size", 4000]
    scores = bank.scores(bank.fit(ROWS, "--model", model, "--sampling", sampling, *size), ROWS)
    assert statistics.mean(scores) == pytest.approx(statistics.mean(row["fraud"] for row in ROWS), rel=0.25)


@pytest.mark.parametrize("sampling", ["mvc", "mmse"])
def test_a_subsamples_standard_errors_measure_its_distance_from_the_full_fit(bank, sampling):
    def slope(*flags):
        coefficients = json.loads(bank.fit(ROWS, "--plain", *flags).with_name("fit.json").read_text())["coefficients"]
        return next(one for one in coefficients if one["name"] == "x")

    full = slope()["value"]
    fits = [slope("--sampling", sampling, "--sample-size", 1000, "--seed", seed) for seed in range(30)]
    assert 0.4 < statistics.mean(((fit["value"] - full) / fit["standard_error"]) ** 2 for fit in fits) < 2.2


AWKWARD = {
    "constant": [{"x": 1, "fraud": int(n % 9 == 0)} for n in range(200)],
    "duplicate": [{"x": r["x"], "twin": r["x"], "one": 1, "fraud": r["fraud"]} for r in ROWS[:500]],
    "separable": [{"x": r["x"], "fraud": int(r["x"] > 1)} for r in ROWS[:500]],
    "one fraud": [{**r, "fraud": int(n == 7)} for n, r in enumerate(ROWS[:500])],
    "two rows": [{"x": 0.5, "fraud": 0}, {"x": 1.5, "fraud": 1}],
    "huge": [{"x": r["x"] * 1e30, "tiny": r["x"] * 1e-30, "fraud": r["fraud"]} for r in ROWS[:500]],
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_rows_give_a_finite_model(bank, case):
    methods = [["--model", model] for model in MODELS] + [["--sampling", name] for name in SAMPLERS]
    for flags in [*methods, ["--self-train"], ["--cascade"], ["--plain"]]:
        scores = bank.scores(bank.fit(AWKWARD[case], *flags), AWKWARD[case])
        assert all(0 <= score <= 1 for score in scores), flags


@pytest.mark.parametrize("model", MODELS)
def test_self_training_adopts_the_pool_and_loses_nothing(bank, model):
    rows = [row if n % 4 == 0 else {**row, "fraud": ""} for n, row in enumerate(ROWS)]
    trained = bank.fit(rows, "--model", model, "--self-train", "--self-train-step", 0.25, "--confidence", 0.5)
    last = json.loads(trained.with_name("fit.json").read_text())["iterations"][-1]
    assert last["genuine"] + last["frauds"] == 9000
    assert bank.precision(trained) > bank.precision(bank.fit(rows, "--model", model)) - 0.03


def test_a_cascade_beats_a_linear_model(bank):
    assert bank.precision(bank.fit(ROWS, "--cascade")) > bank.precision(bank.fit(ROWS))


def test_refinement_adds_what_the_shared_model_missed(bank):
    shared = bank.fit(generate(12_000, 3), "--plain")
    assert bank.precision(bank.fit(ROWS, "--start", shared)) > bank.precision(shared) + 0.1


@pytest.mark.parametrize("correction", ["boosted", "logistic"])
def test_refinement_on_few_rows_keeps_what_the_shared_model_knew(bank, correction):
    refined = bank.fit(TEST[:300], "--start", bank.fit(ROWS, "--model", "boosted"), "--model", correction)
    assert bank.precision(refined) > bank.precision(bank.fit(TEST[:300], "--model", "boosted")) + 0.1


def test_refinement_starts_from_a_scorecard_with_trees_that_split_on_it(bank):
    start = bank.fit(generate(12_000, 3))
    model = json.loads(start.read_text())
    scorecard = model["scorer"]
    trees = {"kind": "trees", "inputs": [], "shares": False, "trees": [[[0, -3, False, 1], 0, 1]], "parts": [scorecard]}
    model["scorer"] = {"kind": "sum", "intercept": 0, "weights": [1, 1], "parts": [scorecard, trees]}
    start.write_text(json.dumps(model))
    refined = bank.fit(ROWS, "--start", start)
    assert bank.precision(refined) > bank.precision(start) + 0.05
    assert bank.precision(bank.fit(ROWS, "--start", refined)) > bank.precision(refined) - 0.03


@pytest.mark.parametrize("kind", ["forest", "logistic"])
def test_a_fit_is_repeatable_private_to_its_owner_and_never_overwritten(bank, hanse, kind):
    rows = ROWS * 3  # More than the features are learned from.
    model = bank.fit(rows, "--model", kind)
    assert model.read_text() == bank.fit(rows, "--model", kind).read_text()
    assert model.stat().st_mode & 0o077 == 0
    assert "already holds" in hanse.refusal("fit", bank.write(ROWS), "--label", "fraud", "--out", model.parent)


def test_refusals_name_their_cause(bank):
    assert "no frauds" in bank.refusal([{**row, "fraud": 0} for row in ROWS[:50]])
    assert "--sampling" in bank.refusal(ROWS, "--sample-size", 100)
    assert "--plain" in bank.refusal(ROWS, "--model", "forest", "--plain")
    start = bank.fit(ROWS)
    assert "--cascade" in bank.refusal(ROWS, "--start", start, "--cascade")
    assert "cannot be ignored" in bank.refusal(ROWS, "--start", start, "--ignore", "x")


@pytest.mark.parametrize(
    "tree",
    [
        [],
        [[0, 1, False, 1], 0],
        [[99, 1, False, 1], 0, 0],
        [0, [0, 1, False, 1], 0],
        [[0, 1, False, -1], 0, 0],
        [1e30],
        [[0]],
    ],
)
def test_a_damaged_tree_is_refused(bank, hanse, tree):
    path = bank.fit(ROWS[:500], "--model", "forest")
    model = json.loads(path.read_text())
    model["scorer"]["trees"][0] = tree
    path.write_text(json.dumps(model))
    assert "cannot use the model" in hanse.refusal("score", path, bank.write(ROWS[:5]))


def run_banks(bank, *command):
    out = bank.folder / "out"
    flags = ["--label", "fraud", "--test", bank.write(TEST), "--epsilon", "0.5,8", "--repeats", 2, "--seed", 1]
    bank.hanse(*command, bank.write(ROWS), *flags, "--out", out)
    return json.loads((out / "results.json").read_text()), (out / "report.html").read_text()


def test_a_simulation_shows_each_bank_what_refinement_adds(bank):
    results, report = run_banks(bank, "simulate")
    banks = results["methods"][0]["joining"]["banks"].values()
    assert len(banks) == 3 and all(one["refined"] > one["shared"] for one in banks)
    assert "Shared, then refined" in report and all(f"{one['refined']:.3f}" in report for one in banks)


def test_the_sampling_experiment_covers_every_sampler_and_bank(bank):
    results, report = run_banks(bank, "experiment", "sampling")
    assert len({(trial["sampling"], trial["model"]) for trial in results["trials"]}) == 24
    rate = statistics.mean(row["fraud"] for row in TEST)
    assert all(trial["metrics"]["average_precision"] > 2 * rate for trial in results["trials"])
    assert [fit["epsilon"] for fit in results["own_fits"]].count(8) == 6
    assert "not a private release" in report
    for log in (bank.folder / "out" / "banks").glob("*/audit.jsonl"):
        bank.hanse("audit", "verify", log)
