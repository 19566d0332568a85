"""What runs in Spark's Python workers for a silo: packing a partition once, and replying from it in each round."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import pyarrow as pa
from pyspark.sql import Row
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import BinaryType, StringType, StructField, StructType

from hanse._core import Error
from hanse.spark import _native
from hanse.spark._frames import begin_task

PIECES = StructType([StructField("piece", BinaryType()), StructField("problem", StringType())])
_PIECE_BYTES = 4 << 20  # Keeps Java's arrays small.

# This worker's partitions and their sizes, by snapshot and index. Each round reads them all, so one that fits stays.
_kept: dict[tuple[str, int], tuple[_native.Partition, int]] = {}


def pack(reading: _native.Reading, table: pa.Table) -> Iterator[pa.RecordBatch]:
    """The partition's summary, and then its rows in pieces."""
    schema = to_arrow_schema(PIECES)
    try:
        summary, rows = _native.pack(reading, table, f"partition {begin_task()}")
    except Error as error:  # It may quote a cell, and Spark would log and retry an exception.
        yield pa.record_batch([[b""], [str(error)]], schema)
        return
    yield pa.record_batch([[summary], [None]], schema)
    for first in range(0, len(rows), _PIECE_BYTES):
        yield pa.record_batch([[rows[first : first + _PIECE_BYTES]], [None]], schema)


def head(pieces: Iterable[Row]) -> list[tuple[bytes, str | None]]:
    """The summary and any problem. Spark reuses only a worker that has read all its input."""
    heads = [(bytes(piece.piece), piece.problem) for index, piece in enumerate(pieces) if index == 0]
    return heads or [(b"", None)]


@dataclass(frozen=True)
class Round:
    """One request, as each attempt at each task gets it."""

    request: bytes = field(repr=False)  # Holds the fold key and the coin keys.
    snapshot: str
    live: frozenset[str]  # The snapshots that the driver still holds.
    room: int  # In bytes.

    def from_memory(self, heads: Iterable[object]) -> list[tuple[int, bytes]]:
        """The partition's reply, if this worker has kept it."""
        list(heads)
        for key in [key for key in _kept if key[0] not in self.live]:
            del _kept[key]
        index = begin_task()
        kept = _kept.get((self.snapshot, index))
        return [(index, kept[0].reply_to(self.request))] if kept else []

    def from_pieces(self, pieces: Iterable[Row]) -> list[tuple[int, bytes]]:
        index = begin_task()
        rows = b"".join([piece.piece for piece in pieces][1:])
        partition = _native.Partition(self.request, index, rows)
        if len(rows) + sum(size for _, size in _kept.values()) <= self.room:
            _kept[self.snapshot, index] = partition, len(rows)
        return [(index, partition.reply_to(self.request))]
