"""Every metric of hanse evaluate against scikit-learn's, ties included."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as peer


def expected_metrics(labels, scores, flagged):
    passed, false_alarms, missed, caught = peer.confusion_matrix(labels, flagged).ravel()
    recall = peer.recall_score(labels, flagged)
    return {
        "average_precision": peer.average_precision_score(labels, scores),
        "roc_auc": peer.roc_auc_score(labels, scores),
        "recall": recall,
        "precision": peer.precision_score(labels, flagged, zero_division=0),
        "f1": peer.f1_score(labels, flagged),
        "g_mean": np.sqrt(recall * peer.recall_score(labels, flagged, pos_label=0)),
        "accuracy": peer.accuracy_score(labels, flagged),
        "accuracy_flagging_nothing": peer.accuracy_score(labels, np.zeros_like(labels)),
        "true_positives": caught,
        "false_positives": false_alarms,
        "false_negatives": missed,
        "true_negatives": passed,
    }


def alert_metrics(rows, scores, alerts):
    """Each row is weighed by its chance of being an alert when ties are broken at random."""
    cut = np.sort(scores)[-alerts]
    chance = (scores > cut) + (scores == cut) * (alerts - (scores > cut).sum()) / (scores == cut).sum()
    return {
        "alert_recall": np.average(chance, weights=rows.fraud),
        "alert_precision": np.average(rows.fraud, weights=chance),
        "alert_value": np.average(chance, weights=rows.fraud * rows.amount),
    }


@pytest.mark.parametrize(("fraud_rate", "decimals"), [(0.02, 0), (0.02, 5), (0.5, 1)])
def test_metrics_agree_with_scikit_learn(hanse, tmp_path, fraud_rate, decimals):
    draw = np.random.default_rng(1)
    fraud = (draw.random(20_000) < fraud_rate).astype(int)
    columns = {"x": draw.normal(2 * fraud).round(decimals), "amount": draw.choice([5, 20, 300], len(fraud))}
    rows = pd.DataFrame({**columns, "today": 1e9 + draw.normal(3 * fraud, 3).round(), "fraud": fraud})
    data = tmp_path / "data.csv"
    rows.to_csv(data, index=False)
    flags = ["--label", "fraud", "--ignore", "today", "--epsilon", 8, "--repeats", 1, "--seed", 1]
    hanse("simulate", data, *flags, "--out", tmp_path)
    (run,) = json.loads((tmp_path / "results.json").read_text())["runs"]
    model = tmp_path / run["model"]
    scores = np.array(hanse("score", model, data).stdout.split()[1:], dtype=float)
    found = json.loads(hanse("evaluate", model, data, "--compare", "today", "--json").stdout)

    assert found["metrics"].pop("brier") == pytest.approx(peer.brier_score_loss(fraud, scores), abs=1e-7)
    expected = expected_metrics(fraud, scores, scores >= run["threshold"]) | alert_metrics(rows, scores, 200)
    assert found["metrics"] == pytest.approx(expected | {"rows": len(fraud), "frauds": fraud.sum()}, abs=1e-12)

    today = rows.today.to_numpy()
    expected = alert_metrics(rows, today, 200) | {
        "average_precision": peer.average_precision_score(fraud, today),
        "roc_auc": peer.roc_auc_score(fraud, today),
        "brier": None,
    }
    assert {name: found["compare"]["metrics"][name] for name in expected} == pytest.approx(expected, abs=1e-12)
