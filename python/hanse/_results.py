"""The folder that a simulation or a job leaves, as data frames, models and a report."""

import json
import shutil
import tempfile
import weakref
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from hanse._core import Error
from hanse._display import framed
from hanse._model import Model
from hanse._tables import File


class Results:
    """A folder of results. As the last value of a notebook's cell, it shows the report."""

    def __init__(self, folder: File | None = None) -> None:
        """Without a folder, it makes a temporary one that lasts as long as the object."""
        self.folder = Path(tempfile.mkdtemp(prefix="hanse-") if folder is None else folder).absolute()
        self.description = ""
        """After a simulation, how each column was read."""
        self.summary = ""
        """After a simulation, the trade-off as the command prints it."""
        self._temporary = folder is None
        if self._temporary:
            weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)

    @cached_property
    def record(self) -> dict[str, Any]:
        """All of results.json."""
        return dict(json.loads((self.folder / "results.json").read_bytes()))

    @property
    def runs(self) -> pd.DataFrame:
        """A line for each private model: its kind, mechanism, epsilon, repeat, file and metrics on all test rows."""
        names = ("model_kind", "mechanism", "epsilon", "repeat", "model")
        return pd.DataFrame({name: run[name] for name in names} | run["metrics"] for run in self.record.get("runs", []))

    @property
    def table(self) -> pd.DataFrame:
        """All of results.csv: private runs and baselines, on all test rows and on each bank's."""
        names = {"trained_at": str, "tested_at": str}
        return pd.read_csv(self.folder / "results.csv", dtype=names, keep_default_na=False, na_values=[""])

    @property
    def report(self) -> str:
        """The report as one HTML page that opens offline."""
        return (self.folder / "report.html").read_text(encoding="utf-8", errors="replace")

    @property
    def audit_logs(self) -> dict[str, Path]:
        """A simulation's logs, by bank. In a pilot each bank keeps its own."""
        return {log.parent.name: log for log in sorted(self.folder.glob("banks/*/audit.jsonl"))}

    def model(
        self,
        epsilon: float | None = None,
        *,
        repeat: int = 0,
        model_kind: str | None = None,
        mechanism: str | None = None,
    ) -> Model:
        """The model of one run. Name whatever the sweep has several of."""
        runs = chosen = self.runs
        if runs.empty:
            raise Error(f"{self.folder} holds no models")
        wanted = {"epsilon": epsilon, "repeat": repeat, "model_kind": model_kind, "mechanism": mechanism}
        for name, value in wanted.items():
            if value is not None:
                chosen = chosen[chosen[name] == value]
        if len(chosen) != 1:
            choices = ", ".join(f"{name} {runs[name].unique().tolist()}" for name in wanted)
            raise Error(f"{len(chosen)} runs match: choose from {choices}")
        return Model.load(self.folder / chosen["model"].iloc[0])

    def save(self, folder: File) -> "Results":
        """Copies everything to a new or empty folder, whole or not at all."""
        Path(folder).parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=Path(folder).parent) as draft:
            shutil.copytree(self.folder, Path(draft) / "copy").rename(folder)
        return Results(folder)

    def __getstate__(self) -> dict[str, Any]:
        if self._temporary:
            raise TypeError("these results are in a temporary folder: give `out`, or pickle what save() returns")
        return self.__dict__

    def __repr__(self) -> str:
        return self.summary or f"Results({str(self.folder)!r})"

    def _repr_html_(self) -> str:
        return framed(self.report)
