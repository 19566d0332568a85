"""A small log of payments, and schemas for it."""

import numpy as np
import pandas as pd

COLUMNS = """
[[column]]
name = "amount"
kind = "number"
[[column]]
name = "age"
kind = "number"
[[column]]
name = "channel"
kind = "category"
levels = ["web", "shop"]
[[column]]
name = "time"
kind = "timestamp"
"""
HISTORY = """
[[feature]]
name = "payments"
kind = "count"
window = "7d"
[[feature]]
name = "unusual"
kind = "against_usual"
"""
BY_TERMINAL = """
[[feature]]
name = "at_terminal"
kind = "mean"
window = "3d"
by = "terminal"
"""


def schema_file(folder, features="", **roles):
    roles = {"label": "fraud", "positive": "1", "time": "time", "amount": "amount"} | roles
    path = folder / "schema.toml"
    path.write_text("version = 1\n" + "".join(f'{k} = "{v}"\n' for k, v in roles.items()) + COLUMNS + features)
    return path


def payments(rows=3000, seed=1):
    """Times are whole days, so a customer has many rows of equal time, whose order counts for the features."""
    draw = np.random.default_rng(seed)
    fraud = draw.random(rows) < 0.1
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "customer": draw.integers(0, 60, rows),
            "terminal": [f"T{number}" for number in draw.integers(0, 9, rows)],
            "time": pd.Timestamp("2024-01-01 09:00") + pd.to_timedelta(draw.integers(0, 70, rows), "D"),
            "amount": draw.lognormal(3 + 2 * fraud, 0.7).round(2),
            "age": np.where(draw.random(rows) < 0.05, np.nan, draw.integers(18, 90, rows)),
            "channel": draw.choice(["web", "shop", "phone", None], rows),
            "fraud": fraud.astype(int),
        }
    )
