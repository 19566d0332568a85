"""Models: fitting one at a bank alone, scoring rows, and model files."""

import io
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hanse import _core
from hanse._display import Progress, framed, shown
from hanse._options import Option, settings_file
from hanse._rows import Rows
from hanse._tables import Data, File


@dataclass(frozen=True, repr=False)
class Card:
    """A model's card, which a notebook shows."""

    html: str

    def save(self, path: File, *, overwrite: bool = False) -> None:
        _core.write_private_file(path, self.html, overwrite)

    def _repr_html_(self) -> str:
        return framed(self.html)


class Model:
    """A finished model with its schema. It pickles, and several threads may use it at once."""

    def __init__(self, text: str, source: str = "given as text") -> None:
        """Takes the text of a model file."""
        self.text = text
        self._native = _core.Model(text, source)
        self._path: Path | None = None

    @staticmethod
    def load(path: File) -> "Model":
        model = Model(Path(path).read_bytes().decode(errors="replace"), os.fspath(path))
        model._path = Path(path).absolute()
        return model

    def save(self, path: File, *, overwrite: bool = False) -> None:
        """Writes the file that the commands read, for its owner only."""
        _core.write_private_file(path, self.text, overwrite)

    @property
    def threshold(self) -> float:
        """The probability from which a row is flagged."""
        return float(self._file["threshold"])

    @property
    def origin(self) -> str:
        """`federation` for a private release, else `simulation` or `local`."""
        return str(self._file["origin"])

    @property
    def guarantee(self) -> dict[str, Any] | None:
        """Epsilon, delta, mechanism and unit, or None for a model without noise."""
        return dict(self._file["guarantee"] or {}) or None

    @property
    def columns(self) -> list[str]:
        """The columns that the model reads."""
        return [column["name"] for column in self._file["schema"]["columns"]]

    def score(
        self,
        data: Data,
        *,
        keep: str | Sequence[str] = (),
        reasons: int = 0,
        progress: Progress = None,
        **options: Option,
    ) -> pd.DataFrame:
        """For each row, the columns in `keep` and `score`, the probability of fraud.

        Then come `reason_1`, `value_1`, `contribution_1` and so on, for the `reasons` inputs that raise it most.
        """
        if reasons < 0:
            raise _core.Error(f"reasons is {reasons}: expected zero or more")
        rows = Rows(data, keep)
        with settings_file(options) as settings, shown(progress) as show:
            if reasons == 0:
                scores = np.frombuffer(self._native.score(rows.source, settings, show))
                return rows.beside(pd.DataFrame({"score": scores}, copy=False), settings)
            csv = io.BytesIO(self._native.explain(rows.source, reasons, settings, show))
            texts = {f"{name}_{place + 1}": str for place in range(reasons) for name in ("reason", "value")}
            return rows.beside(pd.read_csv(csv, dtype=texts, keep_default_na=False, na_values=[""]), settings)

    def evaluate(self, data: Data, *, progress: Progress = None, **options: Option) -> pd.DataFrame:
        """Exact metrics on labelled rows: a line for the model, and one for the column that `compare` names."""
        with settings_file(options) as settings, shown(progress) as show:
            found = json.loads(self._native.evaluate(data, settings, show))
        lines = [{"column": "model", "metrics": found["metrics"]}, *filter(None, [found.get("compare")])]
        return pd.DataFrame([line["metrics"] for line in lines], index=[line["column"] for line in lines])

    def to_onnx(self) -> bytes:
        """An ONNX file that goes from raw columns to the score."""
        return self._native.onnx()

    def card(self, *, test: Data | None = None, **options: Option) -> Card:
        """The model card, from `results` (by default the folder that the model came from), `logs` and `test` rows.

        The other options are those of `hanse card`.
        """
        with settings_file(options) as settings:
            return Card(_core.model_card(self.text, None if self.origin == "local" else self._path, test, settings))

    @cached_property
    def _file(self) -> Any:
        return json.loads(self.text)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.text,)

    def __repr__(self) -> str:
        return f"<hanse.Model: {self.origin}, {len(self.columns)} columns, guarantee {self.guarantee}>"


class FittedModel(Model):
    """A bank's own model, with what its fit found. It holds exact statistics, and is not a private release."""

    def __init__(self, text: str, record: str, summary: str) -> None:
        super().__init__(text)
        self._record = record
        self.summary = summary
        """How each column was read, and how the fit went."""

    @property
    def record(self) -> dict[str, Any]:
        """What `hanse fit` writes to fit.json."""
        return dict(json.loads(self._record))

    @property
    def coefficients(self) -> pd.DataFrame:
        """The coefficients and standard errors of a logistic fit with `plain=True`. Empty for any other model."""
        columns = ["name", "value", "standard_error"]
        return pd.DataFrame(self.record.get("coefficients"), columns=columns).set_index("name")

    def __reduce__(self) -> tuple[Any, ...]:
        return FittedModel, (self.text, self._record, self.summary)


def as_model(model: Model | File) -> Model:
    return model if isinstance(model, Model) else Model.load(model)


def fit(
    data: Data,
    label: str | None = None,
    *,
    start: Model | File | None = None,
    progress: Progress = None,
    **options: Option,
) -> FittedModel:
    """Trains one bank's own model without noise, or refines the model `start`. The options are those of `hanse fit`."""
    first = None if start is None else as_model(start)._native
    with settings_file({"label": label, **options}) as settings, shown(progress) as show:
        return FittedModel(*_core.fit(data, first, settings, show))


def score(
    model: Model | File,
    data: Data,
    *,
    keep: str | Sequence[str] = (),
    reasons: int = 0,
    progress: Progress = None,
    **options: Option,
) -> pd.DataFrame:
    """Model.score(), for a model or its file."""
    return as_model(model).score(data, keep=keep, reasons=reasons, progress=progress, **options)
