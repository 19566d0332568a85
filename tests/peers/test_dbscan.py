"""`hanse recurring --method dbscan` against scikit-learn's DBSCAN on the same points."""

import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

import accounts
import cylinder


def crowded(seed):
    """Amounts so close that clusters touch, wrap round the month's end and share border points."""
    draw = np.random.default_rng(seed)
    days = draw.integers(0, 1800, 6000).astype("timedelta64[D]") + np.datetime64("2019-01-01")
    return pd.DataFrame(
        {"account": draw.integers(0, 8, 6000), "date": days, "amount": draw.lognormal(4, 0.15, 6000).round(2)}
    )


def usual(seed):
    return pd.DataFrame(accounts.generate(60, seed)).astype({"date": "datetime64[s]"})


@pytest.mark.parametrize("make", [usual, crowded])
def test_noise_and_clusters_are_those_of_scikit_learn(hanse, tmp_path, make):
    log = make(1)
    log.to_csv(tmp_path / "log.csv", index=False)
    columns = "--account=account", "--date=date", "--amount=amount"
    done = hanse("recurring", tmp_path / "log.csv", *columns, "--method=dbscan")
    log["ours"] = pd.read_csv(io.StringIO(done.stdout)).series
    clusters = 0
    for _, rows in log.groupby(["account", log.amount > 0]):
        fit = cylinder.cluster(rows)
        assert list(rows.ours.isna()) == list(fit.labels_ < 0)
        # A border point of two clusters may go to either, so the clusters are compared by their cores.
        cores = fit.core_sample_indices_
        pairs = set(zip(rows.ours.to_numpy()[cores], fit.labels_[cores], strict=True))
        assert len(pairs) == rows.ours.nunique() == fit.labels_.max() + 1
        clusters += len(pairs)
    assert clusters > 20
