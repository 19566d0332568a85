#!/usr/bin/env python3
"""Times every feature on a small and a large generated table, beside the fastest peer, and prints the worst first.

Hanse's time is the whole command or call. A peer's starts from the same file or frame, and leaves out starting Python
and importing, which the feature start-up shows. Each is the median of up to five runs, as many as begin within half a
second. A ratio is the peer's time over Hanse's. It needs the package hanse, .ci/requirements.txt, imbalanced-learn,
XGBoost, LightGBM, diffprivlib (and for that, scikit-learn before 1.8), and `./run parquet`.
"""

import argparse
import contextlib
import math
import statistics
import sys
import tempfile
import warnings
from functools import cache
from pathlib import Path
from typing import NamedTuple

from payments import Payments
from timing import timed
from workloads import Bench, Feature, Work

RUNS, ENOUGH_SECONDS = 5, 0.5


class Timing(NamedTuple):
    feature: str
    rows: int
    seconds: float
    peer_seconds: float = math.inf
    peer: str = ""

    def __str__(self) -> str:
        beside = f"{self.peer} | {self.peer_seconds:.3f} | {self.peer_seconds / self.seconds:.1f}"
        return f"| {self.feature} | {self.rows:,} | {self.seconds:.3f} | {beside if self.peer else '| |'} |"


@cache
def seconds(work: Work) -> float:
    """Cached, so that features with the same peer time it once."""
    times: list[float] = []
    while len(times) < RUNS and sum(times) < ENOUGH_SECONDS:
        times.append(timed(work)[0])
    return statistics.median(times)


def measure(feature: Feature, rows: int) -> Timing:
    feature.prepare()
    ours = seconds(feature.ours)
    peers = [(each.scale * seconds(each.work), each.name) for each in feature.peers]
    return Timing(feature.name, rows, ours, *min(peers, default=(math.inf, "")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[""], help="only features that start so, such as fit or 'fit lda'")
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 500_000], help="the tables' sizes")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # The peers' notes on convergence.
    timings, failures = [], []
    for rows in options.rows:
        with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
            for feature in Bench(Payments(rows, Path(folder)), stack).features():
                if feature.name.startswith(tuple(options.names)):
                    try:
                        timings.append(measure(feature, rows))
                        print(timings[-1], file=sys.stderr, flush=True)
                    except Exception as error:  # One failure should not cost the other features' minutes.
                        failures.append(f"{feature.name} failed on {rows:,} rows: {error}")
    print("| Feature | Rows | Hanse, s | Fastest peer | Peer, s | Ratio |\n|---|---:|---:|---|---:|---:|")
    print(*sorted(timings, key=lambda each: (each.peer_seconds / each.seconds, -each.seconds)), sep="\n")
    if failures or not timings:
        sys.exit("\n".join(failures) or f"no feature starts with {' or '.join(options.names)}")


if __name__ == "__main__":
    main()
