"""Time for each row of a silo on Spark, from 5 to 50 million rows, on a local cluster with two executors.

It needs the hanse package with its spark extra, a build with tests, 8 GB of memory and 5 GB of temporary files.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from hanse.spark._native import Reading, Settings, Snapshot
from hanse.spark._pinned import Pinned

sys.path.append(str(Path(__file__).parents[1] / "support"))
from local_cluster import descendants, local_cluster, varied_batch

MILLION = 1_000_000
COLUMNS = [f"x{index}" for index in range(8)]
ROUNDS = 3


def write_part(path: Path, index: int) -> None:
    draw = np.random.default_rng(index)
    ids = index * MILLION + np.arange(MILLION)
    numbers = {name: draw.lognormal(2, 1.5, MILLION).astype(np.float32) for name in COLUMNS}
    table = pa.table({"id": ids, "customer": ids // 50, "fraud": draw.random(MILLION) < 0.01, **numbers})
    pq.write_table(table, path, use_dictionary=False)


def cpu_seconds() -> float:
    """Of the driver, the executors and their workers, those that have ended included."""
    pids = [os.getpid(), *descendants(os.getpid())]
    fields = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids]
    return sum(int(ticks) for stat in fields for ticks in stat[11:15]) / os.sysconf("SC_CLK_TCK")


@contextmanager
def timed(line: list[str], rows: int) -> Iterator[None]:
    clock, cpu = time.monotonic(), cpu_seconds()
    yield
    line.append(f"{(time.monotonic() - clock) / rows * 1e9:.0f} ({(cpu_seconds() - cpu) / rows * 1e9:.0f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, nargs="+", default=[5, 15, 50])
    parser.add_argument("--unit", choices=["id", "customer"], default="id")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, local_cluster(Path(name), quick_start=False) as spark:
        parts = [Path(name, f"{index}.parquet") for index in range(max(arguments.millions))]
        for index, part in enumerate(parts):
            write_part(part, index)
        schema = Path(name, "schema.toml")
        columns = "".join(f'[[column]]\nname = "{column}"\nkind = "number"\n' for column in COLUMNS)
        schema.write_text(
            f'version = 1\nlabel = "fraud"\npositive = "1"\n{arguments.unit} = "{arguments.unit}"\n{columns}'
        )
        reading, batch, settings = Reading(schema), varied_batch(schema, "gradient"), Settings()
        settings.cache_mb = 2048
        spark.conf.set("spark.sql.files.openCostInBytes", "128m")  # A partition for each part, at every size.
        print("Nanoseconds for each row, on the clock (and of CPU). The first line warms Java up.")
        print("| Million rows | Snapshot | First round | Later rounds |\n|---|---|---|---|")
        for millions in [2, *arguments.millions]:
            line, rows = [str(millions)], millions * MILLION
            with timed(line, rows):
                frame = spark.read.parquet(*map(str, parts[:millions]))
                snapshot = Snapshot.of_cluster(reading, Pinned(frame, reading, settings), b"key")
            with timed(line, rows):
                snapshot.exact_sums(batch, 0)
            with timed(line, ROUNDS * rows):
                for coins in range(ROUNDS):
                    snapshot.exact_sums(batch, coins)
            del snapshot
            print("|", " | ".join(line), "|", flush=True)


if __name__ == "__main__":
    main()
