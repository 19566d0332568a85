#!/usr/bin/python3
"""read_csv.py FILE --label COL [flags of hanse schema]: times inferring a schema and loading every row."""

import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

from sets import HANSE

RUNS = 7


def load(arguments: list[str]) -> float:
    start = time.perf_counter()
    done = subprocess.run([HANSE, "schema", *arguments], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return time.perf_counter() - start


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    seconds = [load(sys.argv[1:]) for _ in range(RUNS)]
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    print(
        f"{Path(sys.argv[1]).stat().st_size / 1e6:.0f} MB: median {statistics.median(seconds):.2f} s of {RUNS} runs "
        f"({min(seconds):.2f} to {max(seconds):.2f}), peak memory {peak / 1e6:.0f} MB"
    )


if __name__ == "__main__":
    main()
