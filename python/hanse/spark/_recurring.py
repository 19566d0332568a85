"""Recurring payments in a Spark data frame. Series are numbered within their account, so no partition needs another."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import LongType, StructField, StructType

from hanse import _transactions
from hanse._options import Option, settings_file
from hanse.spark import _native
from hanse.spark._frames import POSITION, by_owner, mapped, numbered, with_columns, without_rows

_SERIES = (
    "account string, series long, direction string, period string, payments long, usual_amount double, "
    "first_date date, last_date date, next_date date, stopped boolean"
)


def recurring(
    frame: DataFrame,
    *,
    account: str,
    date: str,
    amount: str,
    order: Sequence[str] = (),
    partitions: int = 0,
    **options: Option,
) -> DataFrame:
    """Adds `series`, which is null outside a series. The options are those of `hanse recurring`."""
    settings = _checked(frame, account=account, date=date, amount=amount, **options)

    def compute(table: pa.Table) -> list[pa.Array]:
        rows, series = _transactions.recurring(table, **settings)
        return [pa.array(rows["series"].map(_numbers(series)), pa.int64(), from_pandas=True)]

    accounts = _by_account(frame, account, order, partitions)
    return with_columns(accounts, [StructField("series", LongType())], compute, by_partition=True).drop(POSITION)


def recurring_series(
    frame: DataFrame,
    *,
    account: str,
    date: str,
    amount: str,
    order: Sequence[str] = (),
    partitions: int = 0,
    **options: Option,
) -> DataFrame:
    """A row for each series. It reads the frame once at the call, for the log's last day."""
    settings = _checked(frame, account=account, date=date, amount=amount, **options)
    schema = StructType.fromDDL(_SERIES)
    assert isinstance(schema, StructType)
    fields = to_arrow_schema(schema)

    def latest(table: pa.Table) -> Iterator[pa.RecordBatch]:
        with settings_file(settings) as file:
            yield from table.take([_native.latest_row(table, file)]).to_batches()

    # Whether a series has stopped depends on the whole log's last day. Each partition learns it from a copy of the
    # log's latest row, which has no amount and so joins no series.
    candidates = mapped(frame, latest, frame.schema, by_partition=True).toArrow()
    last = pa.Table.from_batches(latest(candidates) if candidates.num_rows else [], candidates.schema)
    last = last.drop_columns(_native.find_column(frame.columns, amount))

    def describe(table: pa.Table) -> Iterator[pa.RecordBatch]:
        marker = last.cast(pa.schema(map(table.field, last.column_names)))
        series = _transactions.recurring(pa.concat_tables([table, marker], promote_options="default"), **settings)[1]
        lines = pa.Table.from_pandas(series.assign(series=_numbers(series)), preserve_index=False)
        yield from lines.select(fields.names).cast(fields).to_batches()

    return mapped(_by_account(frame, account, order, partitions), describe, schema, by_partition=True)


def _checked(frame: DataFrame, **options: Option) -> dict[str, Any]:
    settings: dict[str, Any] = options | {"decimal": options.get("decimal") or "point"}
    _transactions.recurring(without_rows(frame), **settings)
    return settings


def _by_account(frame: DataFrame, account: str, order: Sequence[str], partitions: int) -> DataFrame:
    return by_owner(numbered(frame), account, partitions, [*order, POSITION])


def _numbers(series: pd.DataFrame) -> "pd.Series[int]":
    return series.groupby("account").cumcount() + 1
