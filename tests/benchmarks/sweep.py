#!/usr/bin/python3
"""sweep.py SETS_DIR PEER_COMMAND...: the PaySim sweep from CSV to report, before and after a peer's run of it."""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from sets import simulate_command
from timing import Usage, measure

SWEEP = ["--epsilon", "0.1,0.25,0.5,1,2,4,8", "--repeats", "5"]
# A limit on its threads would slow the peer.
PEER_ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}


def measure_hanse(sets: Path) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        return measure(simulate_command(sets, "paysim", Path(folder) / "out", SWEEP))


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    runs = [measure_hanse(Path(sys.argv[1])) for _ in range(2)]
    peer = measure(sys.argv[2:], env=PEER_ENVIRONMENT)
    runs += [measure_hanse(Path(sys.argv[1])) for _ in range(3)]
    ours = Usage(*map(statistics.median, zip(*runs, strict=True)))
    for name, usage in (("hanse, median of 5", ours), ("peer", peer)):
        print(f"{name:20} {usage.seconds:6.2f} s {usage.cpu_seconds:7.2f} CPU s {usage.megabytes:6.0f} MB")
    print(f"{peer.seconds / ours.seconds:.1f} times as fast, in {ours.megabytes / peer.megabytes:.0%} of the memory")


if __name__ == "__main__":
    main()
