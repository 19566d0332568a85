"""Brings each owner's rows into one partition, and hands partitions to native code as Arrow tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import IntegralType, LongType, StructField, StructType

from hanse._core import Error
from hanse.spark import _native

POSITION = "_hanse_position"
_OWNER = "_hanse_owner"


def column(name: str) -> Column:
    """Also where the name holds a point."""
    return functions.col("`" + name.replace("`", "``") + "`")


def without_rows(frame: DataFrame) -> pa.Table:
    """On which the driver finds a wrong column at once, before Spark reads anything."""
    return to_arrow_schema(frame.schema, timezone="UTC").empty_table()


def begin_task() -> int:
    """Holds this worker to the cores that Spark gives a task, and returns the partition's index."""
    task = TaskContext.get()
    assert task is not None
    _native.limit_threads(task.cpus())
    return task.partitionId()


def mapped(
    frame: DataFrame, work: Callable[[pa.Table], Iterable[pa.RecordBatch]], schema: StructType, *, by_partition: bool
) -> DataFrame:
    """What `work` makes of each partition that has rows, or else of each batch of rows."""
    names = frame.columns

    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        begin_task()
        filled = (batch for batch in batches if batch.num_rows > 0)
        for group in [list(filled)] if by_partition else ([batch] for batch in filled):
            if group:
                yield from work(pa.Table.from_batches(group).rename_columns(names))

    # mapInArrow fails on a name that holds a point.
    return frame.toDF(*(f"c{index}" for index in range(len(names)))).mapInArrow(run, schema)


def with_columns(
    frame: DataFrame,
    fields: Sequence[StructField],
    compute: Callable[[pa.Table], Sequence[pa.Array]],
    *,
    by_partition: bool,
) -> DataFrame:
    """Adds what `compute` gives for each partition, or else for each batch of rows."""
    for name in {field.name.lower() for field in fields} & {name.lower() for name in frame.columns}:
        raise Error(f"the data frame has a column '{name}', and a new column has that name: rename or drop it")

    def extend(table: pa.Table) -> Iterator[pa.RecordBatch]:
        for field, values in zip(fields, compute(table), strict=True):
            table = table.append_column(field.name, values)
        yield from table.to_batches()

    return mapped(frame, extend, StructType([*frame.schema.fields, *fields]), by_partition=by_partition)


def numbered(frame: DataFrame) -> DataFrame:
    """Notes the order of the rows, which a shuffle loses."""
    return frame.withColumn(POSITION, functions.monotonically_increasing_id())


def by_owner(frame: DataFrame, owner: str, partitions: int = 0, order: Sequence[str] = ()) -> DataFrame:
    """All rows of one owner in one partition, sorted by `order`. Spark alone would part 7 from 7.0."""

    owner = _native.find_column(frame.columns, owner)

    def keys(table: pa.Table) -> list[pa.Array]:
        return [pa.array(np.frombuffer(_native.owner_keys(table.select([owner]), owner), np.int64))]

    partitions = partitions or max(frame.rdd.getNumPartitions(), frame.sparkSession.sparkContext.defaultParallelism)
    if isinstance(frame.schema[owner].dataType, IntegralType):
        frame = frame.repartition(partitions, column(owner))
    else:
        keyed = with_columns(frame, [StructField(_OWNER, LongType())], keys, by_partition=False)
        frame = keyed.repartition(partitions, _OWNER).drop(_OWNER)
    return frame.sortWithinPartitions(*map(column, order)) if order else frame
