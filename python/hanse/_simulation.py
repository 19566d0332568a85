"""One table played as several banks."""

import os
import tempfile
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from hanse import _core
from hanse._display import Progress, shown
from hanse._options import Option, settings_file
from hanse._results import Results
from hanse._tables import Data, File, as_table


def simulate(
    data: Data | None = None,
    label: str | None = None,
    *,
    test: Data | None = None,
    out: File | None = None,
    progress: Progress = None,
    **options: Option,
) -> Results:
    """Sweeps the privacy budget on data held in one place. The options are those of `hanse simulate`.

    Without data it runs the three-bank demo. Without `out`, the files last as long as the results.
    """
    results = Results(out)
    with tempfile.TemporaryDirectory(prefix="hanse-") as scratch, shown(progress) as show:
        files = {"out": results.folder, "test": None if test is None else _as_file(test, Path(scratch))}
        with settings_file({"label": label, **files, **options}) as settings:
            results.description, results.summary = _core.simulate(data, settings, show)
    return results


def sample() -> pd.DataFrame:
    """The demo's generated transactions of three banks."""
    with tempfile.TemporaryDirectory(prefix="hanse-") as folder:
        _core.write_sample(folder)
        banks = [pd.read_csv(path, parse_dates=["time"]) for path in sorted(Path(folder).glob("*.csv"))]
    return pd.concat(banks, ignore_index=True)


def _as_file(test: Data, scratch: Path) -> File:
    if isinstance(test, str | os.PathLike):
        return test
    pq.write_table(as_table(test), scratch / "test", compression="none")
    return scratch / "test"
