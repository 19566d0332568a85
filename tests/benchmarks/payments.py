"""Generated payments for timing. No default was chosen with them in view."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

ROWS_AN_ACCOUNT = 100
DAYS = 720
NOISE_COLUMNS = 6


def labelled(rows: int) -> pd.DataFrame:
    """Ten numbers, one with gaps, and two categories. About 3% are frauds, partly through an interaction."""
    draw = np.random.default_rng(2027)
    amount, distance = draw.lognormal(3.5, 1.2, rows), draw.exponential(40, rows)
    channel = draw.choice(["shop", "web", "phone", "atm"], rows, p=[0.5, 0.3, 0.05, 0.15])
    country, attempts = draw.zipf(1.6, rows) % 12, draw.poisson(0.4, rows)
    noise = draw.normal(size=(NOISE_COLUMNS, rows))
    odds = np.exp(-7.7 + 0.6 * np.log(amount) + attempts + noise[0] + 3 * ((channel == "web") & (distance > 90)))
    columns = {
        "amount": amount.round(2),
        "distance": distance.round(1),
        "attempts": attempts,
        "tenure": np.where(draw.random(rows) < 0.05, np.nan, draw.integers(1, 4000, rows)),
        "channel": channel,
        "country": np.char.add("country", country.astype(str)),
        **{f"signal{number}": values.round(4) for number, values in enumerate(noise)},
        "fraud": (draw.random(rows) < odds / (1 + odds)).astype(int),
    }
    return pd.DataFrame(columns)


def log(rows: int) -> pd.DataFrame:
    """Account, date and amount over two years, by date. Each account has one monthly payment among its shopping."""
    draw = np.random.default_rng(2028)
    account, place = np.divmod(np.arange(rows), ROWS_AN_ACCOUNT)
    monthly = place < DAYS // 30
    due = (np.datetime64("2022-01") + place).astype("datetime64[D]") + account % 28
    date = np.where(monthly, due, np.datetime64("2022-01-01") + draw.integers(0, DAYS, rows))
    amount = np.where(monthly, 300 + account % 900, draw.lognormal(3.2, 1.1, rows) + 0.01).round(2)
    columns = {"account": account, "date": date, "amount": amount, "fraud": (draw.random(rows) < 0.03).astype(int)}
    return pd.DataFrame(columns).sort_values("date", kind="stable", ignore_index=True)


class Payments:
    """Both tables, in memory and as files in a folder."""

    def __init__(self, rows: int, folder: Path) -> None:
        self.folder = folder
        self.frame, self.log_frame = labelled(rows), log(rows)
        self.csv, self.parquet, self.log = folder / "rows.csv", folder / "rows.parquet", folder / "log.csv"
        self.frame.to_csv(self.csv, index=False)
        self.frame.to_parquet(self.parquet)
        self.log_frame.to_csv(self.log, index=False)

    @property
    def schema(self) -> str:
        """That of the labelled table, with its levels listed as a consortium would."""
        text = 'version = 1\nlabel = "fraud"\npositive = "1"\n'
        for name, values in self.frame.drop(columns="fraud").items():
            text += f'[[column]]\nname = "{name}"\n'
            if pd.api.types.is_numeric_dtype(values):
                text += 'kind = "number"\n'
            else:
                text += f'kind = "category"\nlevels = {json.dumps(sorted(values.unique()))}\n'
        return text
