"""Rows for the package's tests, and the consortium of the end-to-end tests."""

import contextlib
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

sys.path.append(str(Path(__file__).parent.parent / "e2e"))


@pytest.fixture(scope="session")
def command(hanse):
    """The program, under a name that is not the package's."""
    return hanse


@pytest.fixture(scope="session")
def frame():
    """Payments with a column of each kind, missing values, and an index that is no column."""
    draw = np.random.default_rng(1)
    rows = 4000
    fraud = draw.random(rows) < 0.1
    payments = pd.DataFrame(
        {
            "payment_id": np.arange(rows),
            "amount": draw.lognormal(np.where(fraud, 5, 3), 0.7).round(2),
            "age": np.where(draw.random(rows) < 0.05, np.nan, draw.integers(18, 90, rows)),
            "channel": pd.Categorical(draw.choice(["web", "shop", "Überweisung", None], rows)),
            "abroad": draw.random(rows) < np.where(fraud, 0.5, 0.1),
            "at": pd.Timestamp("2024-01-01") + pd.to_timedelta(draw.integers(0, 10**7, rows), unit="s"),
            "fraud": fraud.astype(int),
        }
    )
    return payments.set_axis(draw.permutation(rows))


@pytest.fixture(scope="session")
def csv(frame, tmp_path_factory):
    path = tmp_path_factory.mktemp("rows") / "rows.csv"
    frame.assign(abroad=frame["abroad"].map({True: "true", False: "false"})).to_csv(path, index=False)
    return path


@pytest.fixture
def pilot(command, tmp_path):
    from pilot import Pilot

    with contextlib.closing(Pilot(command, tmp_path)) as consortium:
        yield consortium
