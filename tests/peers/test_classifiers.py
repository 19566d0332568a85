"""`hanse fit` against scikit-learn on generated rows."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.svm import LinearSVC

COLUMNS = list("abcd")


def generate(rows, seed):
    draw = np.random.default_rng(seed)
    x = draw.normal(size=(rows, 4))
    log_odds = -4.5 + x[:, 0] - 0.5 * x[:, 1] + 3 * ((x[:, 2] > 0.5) & (x[:, 3] > 0.5))
    frame = pd.DataFrame((x * [1, 1000, 0.01, 5] + [0, 0, 0, 90]).round(6), columns=COLUMNS)
    return frame.assign(fraud=(draw.random(rows) < expit(log_odds)).astype(int))


TRAIN, TEST = generate(30_000, 1), generate(30_000, 2)
X, TEST_X = (((frame - TRAIN.mean()) / TRAIN.std())[COLUMNS].to_numpy() for frame in (TRAIN, TEST))


@pytest.fixture
def scores(hanse, tmp_path):
    def fit(model):
        plain = [] if model in ("forest", "boosted") else ["--plain"]
        TRAIN.to_csv(tmp_path / "train.csv", index=False)
        TEST.to_csv(tmp_path / "test.csv", index=False)
        hanse("fit", tmp_path / "train.csv", "--label", "fraud", "--model", model, *plain, "--out", tmp_path)
        return pd.read_csv(io.StringIO(hanse("score", tmp_path / "model.json", tmp_path / "test.csv").stdout)).score

    return fit


@pytest.mark.parametrize(
    ("model", "peer", "tolerance"),
    [
        ("logistic", LogisticRegression(C=100, solver="newton-cholesky", tol=1e-10), 1e-3),
        ("lda", LinearDiscriminantAnalysis(solver="lsqr"), 1e-3),
        ("qda", QuadraticDiscriminantAnalysis(), 0.02),  # Its covariances are divided by n - 1.
    ],
)
def test_a_unique_optimum_gives_the_peers_log_odds(scores, model, peer, tolerance):
    assert np.abs(logit(scores(model)) - peer.fit(X, TRAIN.fraud).decision_function(TEST_X)).max() < tolerance


def test_the_svm_has_the_peers_hyperplane_and_calibrated_probabilities(scores):
    found = scores("svm")
    margins = LinearSVC(C=12.5, dual=False, tol=1e-10).fit(X, TRAIN.fraud).decision_function(TEST_X)
    assert np.corrcoef(logit(found), margins)[0, 1] > 0.99999
    assert found.mean() == pytest.approx(TRAIN.fraud.mean(), rel=0.1)


@pytest.mark.parametrize(
    ("model", "peer"),
    [
        ("forest", RandomForestClassifier(random_state=0)),
        (
            "boosted",
            HistGradientBoostingClassifier(max_iter=200, max_depth=5, l2_regularization=1, early_stopping=False),
        ),
    ],
)
def test_trees_rank_as_well_as_the_peers(scores, model, peer):
    expected = average_precision_score(TEST.fraud, peer.fit(X, TRAIN.fraud).predict_proba(TEST_X)[:, 1])
    assert average_precision_score(TEST.fraud, scores(model)) > expected - 0.01


def test_coefficients_and_their_errors_are_in_the_units_of_the_data(scores, tmp_path):
    scores("logistic")
    found = pd.DataFrame(json.loads((tmp_path / "fit.json").read_text())["coefficients"])
    peer = LogisticRegression(C=100, solver="newton-cholesky", tol=1e-10).fit(X, TRAIN.fraud)
    assert found.value[1:].to_numpy() == pytest.approx(peer.coef_[0] / TRAIN[COLUMNS].std().to_numpy(), rel=1e-3)
    p = peer.predict_proba(X)[:, 1]
    design = np.column_stack([np.ones(len(p)), TRAIN[COLUMNS]])
    errors = np.sqrt(np.diag(np.linalg.inv(design.T * (p * (1 - p)) @ design)))
    assert found.standard_error.to_numpy() == pytest.approx(errors, rel=0.01)
