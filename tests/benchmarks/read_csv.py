#!/usr/bin/python3
"""read_csv.py FILE --label COL [flags of hanse schema]: times inferring a schema and loading every row."""

import statistics
import sys
from pathlib import Path

from sets import HANSE
from timing import measure

RUNS = 7


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    runs = [measure([HANSE, "schema", *sys.argv[1:]]) for _ in range(RUNS)]
    seconds, peak = [run.seconds for run in runs], max(run.megabytes for run in runs)
    print(
        f"{Path(sys.argv[1]).stat().st_size / 1e6:.0f} MB: median {statistics.median(seconds):.2f} s of {RUNS} runs "
        f"({min(seconds):.2f} to {max(seconds):.2f}), peak memory {peak:.0f} MB"
    )


if __name__ == "__main__":
    main()
