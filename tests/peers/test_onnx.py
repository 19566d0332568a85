"""`hanse export` against ONNX Runtime, which must give the scores of `hanse score`."""

import io
import json

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from scipy.special import expit, logit

FEATURES = """
[[feature]]
name = "left"
kind = "formula"
of = "log(abs(balance - amount)) / -(2 * `rate`) + log(balance)"
[[feature]]
name = "hour_of_day"
kind = "hour"
[[feature]]
name = "on_weekend"
kind = "weekend"
"""
HISTORY = """
version = 1
label = "fraud"
positive = "1"
customer = "who"
time = "at"
column = [{ name = "amount", kind = "number" }]
feature = [{ name = "lately", kind = "count", window = "7d" }]
"""


def generate(rows, seed):
    draw = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "amount": draw.lognormal(3, 1, rows).round(0),
            "balance": draw.lognormal(3.5, 1, rows).round(2) - 5,
            "rate": (1e9 + draw.normal(size=rows)).round(3),
            "channel": draw.choice(["web", "Card present", "café", "5411"], rows),
            "at": pd.Timestamp("2024-01-01") + pd.to_timedelta(draw.integers(0, 3e6, rows), unit="s"),
        }
    )
    risky = (frame.channel == "web") & (frame.amount > frame.balance)
    log_odds = -3.5 + 3 * risky + (frame.rate - 1e9) + (frame["at"].dt.hour < 5) + (frame["at"].dt.day_of_week > 4)
    frame["fraud"] = (draw.random(rows) < expit(log_odds)).astype(int)
    for name in ("amount", "balance", "channel"):
        frame[name] = frame[name].mask(draw.random(rows) < 0.05)
    return frame


TRAIN = generate(8000, 1)
UNSEEN = generate(2000, 2)
UNSEEN.loc[::7, "channel"] = np.resize(
    [" WEB ", "card   PRESENT", "CAFÉ", "cafe\u0301", "5411.0", "5411.5", "post", "webs", "null", "N/A", "?"],
    len(UNSEEN[::7]),
)
UNSEEN.loc[::11, "amount"] = np.resize([0, -1e30, 1e30], len(UNSEEN[::11]))
ROWS = pd.concat([UNSEEN, TRAIN[:2000]], ignore_index=True)  # A tree's cut may be exactly a training row's value.


def scored(hanse, model, frame):
    text = hanse("score", model, "-", input=frame.to_csv(index=False)).stdout
    return np.array(text.split()[1:], float)


def session_for(hanse, model):
    path = model.with_suffix(".onnx")
    said = hanse("export", model, "--onnx", path).stdout
    onnx.checker.check_model(path, full_check=True)
    return onnxruntime.InferenceSession(path), said


def run(session, frame):
    feed = {}
    for wanted in session.get_inputs():
        column = frame[wanted.name]
        if wanted.type == "tensor(string)":
            feed[wanted.name] = column.fillna("").to_numpy(object)
        elif column.dtype.kind == "M":
            feed[wanted.name] = (column - pd.Timestamp(0)).dt.total_seconds().to_numpy()
        else:
            feed[wanted.name] = column.to_numpy(float)
    return session.run(None, feed)


def assert_reproduced(hanse, model, frame=ROWS):
    """Relative, so that the many scores near zero are held to it too."""
    expected = scored(hanse, model, frame)
    scores, flags = run(session_for(hanse, model)[0], frame)
    assert len(set(expected)) > 2
    np.testing.assert_allclose(scores, expected, rtol=1e-5, atol=1e-300)
    np.testing.assert_array_equal(flags, expected >= json.loads(model.read_text())["threshold"])


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    TRAIN.to_csv(folder / "train.csv", index=False)
    (folder / "features.toml").write_text(FEATURES)
    return [folder / "train.csv", "--label", "fraud", "--time", "at", "--features", folder / "features.toml"]


@pytest.mark.parametrize("kind", ["logistic", "svm", "lda", "qda", "forest", "boosted", "boosted --cascade"])
def test_a_banks_own_model_is_reproduced(hanse, data, tmp_path, kind):
    hanse("fit", *data, "--model", *kind.split(), "--out", tmp_path)
    assert_reproduced(hanse, tmp_path / "model.json")


@pytest.mark.parametrize("kind", ["logistic", "qda", "logistic --cascade", "boosted", "forest"])
def test_a_private_model_and_its_refinement_are_reproduced(hanse, data, tmp_path, kind):
    noise = ["--epsilon", 30, "--mechanism", "gaussian", "--repeats", 1, "--seed", 1]
    hanse("simulate", *data, "--model", *kind.split(), *noise, "--out", tmp_path / "shared")
    (model,) = (tmp_path / "shared/models").glob("*.json")
    assert_reproduced(hanse, model)
    hanse("fit", data[0], "--start", model, "--out", tmp_path)
    assert_reproduced(hanse, tmp_path / "model.json")


def write_model(path, columns, scorer, **schema):
    schema |= {"label": "fraud", "positive": "1", "columns": columns}
    frame = {"format": "hanse-model", "version": 1, "origin": "local", "guarantee": None, "banks": [], "threshold": 0.5}
    path.write_text(json.dumps(frame | {"schema": schema, "scorer": scorer}))
    return path


def additive(*terms):
    return {"kind": "additive", "intercept": 0.1, "terms": list(terms)}


def by_level(name, count):
    return {"input": name, "values": np.linspace(-3, 3, count + 2).tolist()}


def curve(name, *knots):
    return {"input": name, "knots": knots, "values": np.sin(np.arange(len(knots)) + 1).tolist(), "missing": 0.3}


def stumps(parts, cuts):
    trees = [[[0, cut, False, 1], -0.013, 0.017] for cut in cuts]
    return {"kind": "trees", "shares": False, "inputs": [], "trees": [*trees, [0.25]], "parts": parts}


NUMBERS = [{"name": "amount", "kind": "number"}, {"name": "balance", "kind": "number", "offset": 0.7}]
TERMS = [curve("amount", 0, 7, 31, 900), curve("balance", -3, 11, 57, 300), curve("balance", 1)]
SCORECARD = additive(*TERMS)
QUADRATIC = {"kind": "quadratic", "features": TERMS, "matrix": np.cos(np.arange(16)).tolist()}
AVERAGE = {"kind": "average", "parts": [SCORECARD, QUADRATIC]}
BOOSTED = {
    "kind": "sum",
    "intercept": 0.3,
    "weights": [0.7, 1.1],
    "parts": [SCORECARD, stumps([QUADRATIC], np.linspace(-2, 2, 200).tolist())],
}


@pytest.mark.parametrize("part", [SCORECARD, QUADRATIC, AVERAGE, BOOSTED], ids=lambda part: part["kind"])
def test_rows_whose_score_is_exactly_on_a_cut_go_the_same_way(hanse, tmp_path, part):
    attained = logit(scored(hanse, write_model(tmp_path / "part.json", NUMBERS, part), ROWS[:100])).astype(np.float32)
    cuts = [*attained.tolist(), *np.nextafter(attained, np.float32(np.inf)).tolist()]
    cascade = {"kind": "cascade", "cuts": [np.sort(attained)[9].item()], "parts": [part, stumps([part], cuts)]}
    assert_reproduced(hanse, write_model(tmp_path / "model.json", NUMBERS, cascade))


def test_a_thousand_levels_and_levels_that_look_like_patterns_are_told_apart(hanse, tmp_path):
    levels = [".*", "a|b", "(", "\\d", "[x]+", "NA", "-7", "Ünï cödé", *(f"Merchant no. {k}" for k in range(992))]
    columns = [{"name": "score", "kind": "category", "levels": levels}]  # Also the name of an output.
    model = write_model(tmp_path / "model.json", columns, additive(by_level("score", 1000)))
    others = ["a", "5", "xx", "-7,00", "-7.000", "üNÏ\u00a0CÖDÉ", "merchant no, 1", "", "nan", "#N/A", "<NA>", "\\N"]
    assert_reproduced(hanse, model, pd.DataFrame({"id": 1, "score": levels + others}))


def test_a_missing_or_early_timestamp_gives_its_hour_and_weekday(hanse, tmp_path):
    scorer = additive(by_level("at.hour", 24), by_level("at.weekday", 7))
    model = write_model(tmp_path / "model.json", [{"name": "at", "kind": "timestamp"}], scorer)
    times = pd.Series(pd.date_range("1969-12-20 00:59:59", periods=600, freq="h")).mask(lambda at: at.index % 9 == 0)
    assert_reproduced(hanse, model, pd.DataFrame({"id": 1, "at": times}))


def test_a_feature_of_other_rows_is_an_input_and_any_number_of_rows_is_scored(hanse, tmp_path):
    roles = {"customer": "who", "time": "at", "features": [{"name": "lately", "kind": "count", "window": "7d"}]}
    model = write_model(tmp_path / "model.json", NUMBERS, additive(curve("lately", 0, 5, 40), *TERMS), **roles)
    rows = ROWS.assign(who=ROWS.index % 50)
    session, said = session_for(hanse, model)
    assert "lately (double): a feature that reads other rows" in said
    (tmp_path / "schema.toml").write_text(HISTORY)
    features = hanse("features", tmp_path / "schema.toml", "-", input=rows.to_csv(index=False)).stdout
    fed = rows.join(pd.read_csv(io.StringIO(features)))
    for count in (0, 1, len(rows)):
        np.testing.assert_allclose(run(session, fed[:count])[0], scored(hanse, model, rows)[:count], rtol=1e-5)
    assert "already exists" in hanse.refusal("export", model, "--onnx", model.with_suffix(".onnx"))
