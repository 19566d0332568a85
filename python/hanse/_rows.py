"""Results with a row for each row of the data."""

import io
import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from hanse import _core
from hanse._tables import Data, as_table


class Rows:
    """Data that is read more than once: for a result, and for the columns to keep beside it."""

    def __init__(self, data: Data, keep: str | Sequence[str]) -> None:
        self.keep = [keep] if isinstance(keep, str) else list(keep)
        self.source: Data = data if isinstance(data, str | os.PathLike) else as_table(data)
        self._frame = data if isinstance(data, pd.DataFrame) else None

    def beside(self, frame: pd.DataFrame, settings: Path) -> pd.DataFrame:
        """The kept columns and then the frame's, under a pandas input's index."""
        for name in frame.columns.intersection(self.keep):
            raise _core.Error(f"cannot keep the column '{name}', since a new column has that name")
        if self.keep:
            frame = pd.concat([self._kept(settings), frame], axis="columns")
        return frame if self._frame is None else frame.set_axis(self._frame.index)

    def _kept(self, settings: Path) -> pd.DataFrame:
        if isinstance(self.source, str | os.PathLike):
            lines = io.BytesIO(_core.read_texts(self.source, self.keep, settings))
            return pd.read_csv(lines, names=self.keep, dtype=str, na_filter=False, skip_blank_lines=False)
        table = as_table(self.source)
        for name in set(self.keep) - set(table.column_names):
            raise _core.Error(f"cannot keep the column '{name}': the data has {', '.join(table.column_names)}")
        if self._frame is not None:
            return self._frame.rename(columns=str)[self.keep].reset_index(drop=True)
        kept: pd.DataFrame = table.select(self.keep).to_pandas(ignore_metadata=True, integer_object_nulls=True)
        return kept
