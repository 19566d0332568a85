"""Behavioural features and scores, as new columns of a Spark data frame."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import DoubleType, FloatType, StructField

from hanse._core import Error
from hanse._model import Model, as_model
from hanse._options import Option, settings_file
from hanse._tables import File
from hanse.spark import _native
from hanse.spark._frames import POSITION, by_owner, column, numbered, with_columns, without_rows


def features(
    schema: File, frame: DataFrame, *, order: Sequence[str] = (), partitions: int = 0, **options: Option
) -> DataFrame:
    """Adds a column for each of the schema's features. `order` names the columns that order rows of equal time."""
    with settings_file(options) as settings:
        reading = _native.Reading(schema, settings)
    if not reading.features:
        raise Error("the schema has no [[feature]]: add some, or draft it with --behaviour")
    stages = _Stages(frame, reading, order, partitions)
    names = [name for name, _ in reading.features]
    for owner, indices in stages.owners.items():
        stages.add_features(owner, {index: names[index] for index in indices})
    return stages.frame.select(*map(column, [*frame.columns, *names]))


def score(
    model: Model | File, frame: DataFrame, *, order: Sequence[str] = (), partitions: int = 0, **options: Option
) -> DataFrame:
    """Adds `score`, the probability of fraud. Rows are shuffled only for features that read other rows."""
    scorer = as_model(model)
    with settings_file(options) as settings:
        reading = _native.Reading(scorer._native, settings)
    stages = _Stages(frame, reading, order, partitions)
    *earlier, last = stages.owners
    given = {index: f"_hanse_feature_{index}" for owner in earlier for index in stages.owners[owner]}
    for owner in earlier:
        stages.add_features(owner, {index: given[index] for index in stages.owners[owner]})

    def compute(table: pa.Table) -> list[pa.Array]:
        return [pa.array(np.frombuffer(_native.scores(scorer._native, reading, table, given)))]

    scored = with_columns(stages.by(last), [StructField("score", DoubleType())], compute, by_partition=bool(last))
    return scored.drop(POSITION, *given.values())


class _Stages:
    """A frame that is shuffled once for each column whose other rows some feature reads: the customer, a terminal..."""

    def __init__(self, frame: DataFrame, reading: _native.Reading, order: Sequence[str], partitions: int) -> None:
        _native.features(reading, without_rows(frame))
        self._reading, self._order, self._partitions = reading, [*order, POSITION], partitions
        first = next((owner for _, owner in reading.features if owner), "")
        self.owners: dict[str, list[int]] = {first: []}
        """The features of each such column. Those that read one row go with the first, or else under no name."""
        for index, (_, owner) in enumerate(reading.features):
            self.owners.setdefault(owner or first, []).append(index)
        self.frame = numbered(frame) if first else frame

    def by(self, owner: str) -> DataFrame:
        if not owner:
            return self.frame
        return by_owner(self.frame, self._reading.own_name(owner), self._partitions, self._order)

    def add_features(self, owner: str, names: Mapping[int, str]) -> None:
        reading = self._reading

        def compute(table: pa.Table) -> list[pa.Array]:
            buffers = _native.features(reading, table)
            return [pa.array(np.frombuffer(buffers[index], np.float32), from_pandas=True) for index in names]

        fields = [StructField(name, FloatType()) for name in names.values()]
        self.frame = with_columns(self.by(owner), fields, compute, by_partition=bool(owner))
