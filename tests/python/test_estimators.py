"""The estimators under scikit-learn's own checks, and in its tools."""

import pickle

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_classifiers_train, check_estimator

import hanse

FAILED_BY_NOISE = {"check_classifiers_train"}  # It asks for an accuracy of 0.83 from 200 rows.


@pytest.mark.filterwarnings("ignore")  # The checks provoke warnings, and look for those that they expect.
@pytest.mark.parametrize(
    ("estimator", "expected"),
    [(hanse.FraudClassifier(), set()), (hanse.PrivateFraudClassifier(random_state=0), FAILED_BY_NOISE)],
    ids=["alone", "private"],
)
def test_scikit_learns_checks_pass_but_for_those_that_noise_must_fail(estimator, expected):
    checks = check_estimator(estimator, on_skip=None, on_fail=None)
    failed = {check["check_name"]: check["exception"] for check in checks if check["status"] == "failed"}
    assert failed.keys() <= expected, "\n".join(f"{name}: {error!r}" for name, error in failed.items())
    assert sum(check["status"] == "passed" for check in checks) > 45


def test_the_check_that_noise_fails_passes_with_little_noise():
    check_classifiers_train("private", hanse.PrivateFraudClassifier(epsilon=100))


def test_the_estimator_fits_what_the_function_fits(frame):
    X, y = frame.drop(columns="fraud"), frame["fraud"].map({0: "fine", 1: "fraud"})
    estimator = hanse.FraudClassifier("boosted", random_state=2).fit(X, y)
    expected = hanse.fit(frame, "fraud", model="boosted", seed=2).score(frame)["score"].tolist()
    assert estimator.predict_proba(X)[:, 1].tolist() == expected
    assert pickle.loads(pickle.dumps(estimator)).predict_proba(pl.from_pandas(X))[:, 1].tolist() == expected


def test_the_private_estimator_states_its_guarantee_and_is_random_without_a_seed(frame):
    X, y = frame.drop(columns="fraud"), frame["fraud"]
    first, second = (hanse.PrivateFraudClassifier(epsilon=4, banks=2).fit(X, y) for _ in range(2))
    assert (first.model_.guarantee["epsilon"], first.model_.origin) == (4, "simulation")
    assert not np.array_equal(first.predict_proba(X), second.predict_proba(X))


def test_a_search_prefers_less_noise(frame):
    X, y = frame.drop(columns="fraud"), frame["fraud"]
    estimator = hanse.PrivateFraudClassifier(random_state=1)
    search = GridSearchCV(estimator, {"epsilon": [0.01, 8]}, scoring="average_precision", cv=2).fit(X, y)
    assert search.best_params_ == {"epsilon": 8}
    assert average_precision_score(y, search.predict_proba(X)[:, 1]) > 0.8  # Guessing scores 0.1.


def test_the_private_estimator_refuses_a_sweep(frame):
    with pytest.raises(hanse.Error, match="one epsilon"):
        hanse.PrivateFraudClassifier(epsilon=[1, 2]).fit(frame[["amount"]], frame["fraud"])
