"""The federation's solver, without noise or clipping, against scikit-learn on the same features."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_noiseless_fit_has_scikit_learns_coefficients(hanse, tmp_path, seed):
    random = np.random.default_rng(seed)
    rows = 20_000
    table = pd.DataFrame(
        {
            "amount": random.lognormal(3, 1.5, rows),
            "index_level": random.normal(93.5, 0.6, rows),
            "channel": random.choice(["shop", "web", "phone"], rows),
        }
    )
    table["balance"] = table.amount + random.lognormal(2, 1, rows)
    odds = -3 - seed + np.log(table.amount / 20) + (table.index_level - 93.5) ** 2 + (table.channel == "web")
    table["fraud"] = (random.random(rows) < 1 / (1 + np.exp(-odds))).astype(int)
    table.loc[random.random(rows) < 0.1, "balance"] = np.nan
    table.to_csv(tmp_path / "rows.csv", index=False)

    command = [hanse.path.parent / "tests" / "solve", tmp_path / "rows.csv", "fraud"]
    printed = np.loadtxt(subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines())
    peer = LogisticRegression(C=1, solver="newton-cholesky", tol=1e-12).fit(printed[:-1, 1:], printed[:-1, 0])

    assert printed.shape[1] > 4
    np.testing.assert_allclose(printed[-1], [*peer.intercept_, *peer.coef_[0]], atol=1e-3)
