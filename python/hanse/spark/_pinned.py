"""One snapshot of a bank's rows, packed and held by Spark."""

import logging
import random
import uuid
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from py4j.protocol import Py4JError
from pyspark import RDD, SparkContext, StorageLevel
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame

from hanse._core import Error
from hanse.spark import _executor, _native
from hanse.spark._frames import POSITION, by_owner, column, mapped, numbered, without_rows

_live: set[str] = set()


class Pinned:
    """Spark drops the rows when the last reference to this goes. Its jobs carry `tag`, by which to cancel them."""

    def __init__(
        self, frame: DataFrame, reading: _native.Reading, settings: _native.Settings, tag: str = "hanse"
    ) -> None:
        self._context = frame.sparkSession.sparkContext
        self._room = settings.cache_mb << 20
        self._tag = tag
        self._missed: set[int] = set()  # The partitions that a worker lacked in the last round.
        self._name = uuid.uuid4().hex
        with on_spark(self._context, tag):
            _native.pack(reading, without_rows(frame), "the table")
            frame = _arranged(frame, reading, settings)
            packed = mapped(frame, partial(_executor.pack, reading), _executor.PIECES, by_partition=True)
            self._pieces = packed.rdd.persist(StorageLevel.DISK_ONLY)
            # A head is kept where its pieces are. A job over the heads therefore reaches the workers that have seen the
            # rows, and does not make Java send the rows again.
            self._heads = self._pieces.mapPartitions(_executor.head).persist(StorageLevel.MEMORY_AND_DISK)
            _live.add(self._name)
            weakref.finalize(self, _release, self._name, [self._heads, self._pieces]).atexit = False
            heads = self._heads.collect()
        for _, problem in heads:
            if problem:
                raise Error(problem)
        self.summaries = [summary for summary, _ in heads]

    def run(self, request: bytes, partitions: list[int], /) -> list[bytes]:
        """Spark gives one result for each task, however often it ran. The caller checks that, and their rows."""
        # At its debug level, Py4J logs what it passes to Java, and so the keys.
        for logger in map(logging.getLogger, ["py4j.clientserver", "py4j.java_gateway"]):
            logger.setLevel(max(logger.getEffectiveLevel(), logging.INFO))
        work = _executor.Round(request, self._name, frozenset(_live), self._room)
        # An executor's workers take turns, so the one that lacks the rows could always be asked and never be sent them.
        # Sending some rows unasked breaks that order.
        asked = [index for index in partitions if index not in self._missed or random.getrandbits(1)]
        with on_spark(self._context, self._tag):
            replies = self._context.runJob(self._heads, work.from_memory, asked) if asked else []
            unanswered = set(partitions) - {index for index, _ in replies}
            self._missed = unanswered.intersection(asked)
            if unanswered:
                replies += self._context.runJob(self._pieces, work.from_pieces, sorted(unanswered))
        return [reply for _, reply in replies]


@contextmanager
def on_spark(context: SparkContext, tag: str) -> Iterator[None]:
    """Tags the jobs of this thread, and shortens Java's stack traces to their message."""
    context.addJobTag(tag)
    try:
        yield
    except (Py4JError, PySparkException) as error:
        raise Error("Spark failed: " + str(error).split("\n\tat ")[0]) from error
    finally:
        context.removeJobTag(tag)


def _arranged(frame: DataFrame, reading: _native.Reading, settings: _native.Settings) -> DataFrame:
    """The columns that are read, with each customer's rows in one partition."""
    read = reading.columns_read(frame.columns)
    order: Sequence[str] = [*settings.order, POSITION] if any(owner for _, owner in reading.features) else ()
    frame = numbered(frame).select(*map(column, dict.fromkeys([*read, *order])))
    if reading.customer:
        frame = by_owner(frame, reading.own_name(reading.customer), settings.partitions, order)
    elif settings.partitions and reading.id:
        frame = frame.repartition(settings.partitions, column(_native.find_column(read, reading.own_name(reading.id))))
    elif settings.partitions:
        # Folds then follow positions, which must be the same when a partition is computed again.
        frame = numbered(frame).repartition(settings.partitions, POSITION).sortWithinPartitions(POSITION)
    return frame.select(*map(column, read))


def _release(name: str, held: list["RDD[Any]"]) -> None:
    _live.discard(name)
    for rdd in held:
        with suppress(Py4JError, OSError):  # Spark has stopped, and holds nothing.
            rdd.unpersist()
