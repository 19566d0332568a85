#!/usr/bin/python3
"""joining.py SETS_DIR [SEEDS [SETS]]: each uneven bank's average precision alone, shared at ε = 1, and refined."""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from sets import FLAGS, simulate_command


def prospects(sets: Path, name: str, seed: int) -> dict[str, dict[str, float]]:
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--refine", "--split", "uneven", "--epsilon", "1", "--repeats", "1", "--seed", str(seed)]
        subprocess.run(simulate_command(sets, name, Path(folder), flags), check=True, capture_output=True)
        return dict(json.loads(Path(folder, "results.json").read_text())["methods"][0]["joining"]["banks"])


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    seeds = range(int(sys.argv[2]) if len(sys.argv) > 2 else 5)
    for name in sys.argv[3:] or FLAGS:
        runs = [prospects(Path(sys.argv[1]), name, seed) for seed in seeds]
        for bank in runs[0]:
            means = ", ".join(f"{key} {statistics.mean(run[bank][key] for run in runs):.3f}" for key in runs[0][bank])
            gains = [run[bank]["refined"] - run[bank]["alone"] for run in runs]
            error = statistics.stdev(gains) / len(gains) ** 0.5
            print(f"{name:10} {bank}: {means}, gain {statistics.mean(gains):+.3f} ± {error:.3f}", flush=True)


if __name__ == "__main__":
    main()
