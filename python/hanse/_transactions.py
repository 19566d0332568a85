"""Recurring payments and profiles of a bank's own transaction log."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hanse import _core
from hanse._display import Progress, framed, shown
from hanse._options import Option, settings_file
from hanse._rows import Rows
from hanse._tables import Data, File

_DATES = ["first_date", "last_date", "next_date"]
_SERIES = ["account", "direction", "period", "payments", "usual_amount", *_DATES, "stopped"]


class Recurring(NamedTuple):
    rows: pd.DataFrame
    """For each row of the log, the kept columns and `series`, which is missing outside a series."""
    series: pd.DataFrame
    """A line for each series, under its number."""


class Profile:
    """Exact figures that name accounts, for use inside the bank. In a notebook it shows its report."""

    def __init__(self, record: str, summary: str, report: str) -> None:
        self._record = record
        self.record: dict[str, Any] = json.loads(record)
        """What `hanse profile --json` prints."""
        self.summary = summary
        self.report = report

    @property
    def active_accounts(self) -> pd.DataFrame:
        """How many accounts had a transaction in each month."""
        months = self.record["active_accounts"]
        index = pd.PeriodIndex(list(months), freq="M", name="month")
        return pd.DataFrame({"accounts": list(months.values())}, index=index, dtype=int)

    @property
    def amounts(self) -> pd.DataFrame:
        """How many amounts, without their signs, are at least `low` and under `high`."""
        edges, counts = self.record["amounts"]["edges"], self.record["amounts"]["counts"]
        return pd.DataFrame({"low": [0, *edges], "high": [*edges, np.inf], "transactions": np.array(counts, int)})

    @property
    def unusual(self) -> pd.DataFrame:
        """The accounts that stand out, the most unusual first."""
        return pd.DataFrame(self.record["unusual"], columns=["account", "reason", "times_usual"])

    def save(self, folder: File) -> Path:
        """Writes report.html and results.json, and returns the report's path."""
        return _core.write_profile(folder, self._record, self.report)

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return framed(self.report)


def recurring(
    data: Data,
    *,
    account: str,
    date: str,
    amount: str,
    keep: str | Sequence[str] = (),
    progress: Progress = None,
    **options: Option,
) -> Recurring:
    """Finds the recurring payments in a log. The options are those of `hanse recurring`."""
    rows = Rows(data, keep)
    with settings_file({"account": account, "date": date, "amount": amount, **options}) as settings:
        with shown(progress) as show:
            buffer, lines = _core.recurring(rows.source, settings, show)
        numbers = np.frombuffer(buffer, np.uint32).astype(np.int64)
        marked = rows.beside(pd.DataFrame({"series": pd.arrays.IntegerArray(numbers, numbers == 0)}), settings)
    series = pd.DataFrame(lines, columns=_SERIES, index=pd.RangeIndex(1, len(lines) + 1, name="series"))
    return Recurring(marked, series.assign(**{name: pd.to_datetime(series[name], unit="D") for name in _DATES}))


def profile(
    data: Data, *, account: str, date: str, amount: str, progress: Progress = None, **options: Option
) -> Profile:
    """Describes a log's customers, activity and amounts. The options are those of `hanse profile`."""
    columns = {"account": account, "date": date, "amount": amount}
    with settings_file({**columns, **options}) as settings, shown(progress) as show:
        return Profile(*_core.profile(data, settings, show))
