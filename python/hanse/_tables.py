"""Tables of every library as Arrow's, which the native reader takes."""

import contextlib
import os
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


File: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = pd.DataFrame | ArrowStream | npt.NDArray[Any]
Data: TypeAlias = File | Table


def as_table(data: Table) -> pa.Table:
    """A table that can be read again. An array's columns are named 1, 2, 3..., as in a file without a header."""
    if isinstance(data, np.ndarray):
        data = _frame_of(data)
    if isinstance(data, pd.DataFrame):
        columns = [_column_of(column) for _, column in data.items()]
        return pa.Table.from_arrays(columns, names=[str(name) for name in data.columns])
    if isinstance(data, pa.Table):
        return data
    if hasattr(data, "__arrow_c_stream__"):
        return pa.RecordBatchReader.from_stream(data).read_all()
    raise TypeError(
        f"data is a {type(data).__name__}: give a path, a pandas, Polars or PyArrow table, or a NumPy array"
    )


def open_parquet(path: Path) -> pa.RecordBatchReader:
    file = pq.ParquetFile(path)
    return pa.RecordBatchReader.from_batches(file.schema_arrow, file.iter_batches())


def _frame_of(array: npt.NDArray[Any]) -> pd.DataFrame:
    if array.dtype.names:
        return pd.DataFrame(array)
    if array.ndim != 2:
        raise ValueError(f"the array's shape is {array.shape}: it needs two dimensions, or named fields")
    return pd.DataFrame(array, columns=range(1, array.shape[1] + 1), copy=False)


def _column_of(column: "pd.Series[Any]") -> pa.Array | pa.ChunkedArray:
    """Mixed cells, intervals and periods are text, as they would be in a CSV file."""
    values = column.dtype.categories.dtype if isinstance(column.dtype, pd.CategoricalDtype) else column.dtype
    if not isinstance(values, pd.IntervalDtype | pd.PeriodDtype):
        with contextlib.suppress(pa.ArrowException, OverflowError):
            return pa.array(column)
    return pa.array(column.astype("string"))
