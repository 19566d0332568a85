#!/usr/bin/python3
"""census.py ADULT_CSV_XZ [REPEATS [SAMPLERS]]: Wang, Zhu and Ma's experiment on the census income data."""

import csv
import json
import lzma
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from sets import HANSE

COLUMNS = {"age": 0, "weight": 2, "education": 4, "loss": 11, "hours": 12}
SIZES = {"uniform": 1200, "mvc": 1000, "mmse": 1000}  # A two-step sampler adds a pilot of 200.


def prepare(source: str, target: Path) -> None:
    """Each column is divided by its deviation, and not centred."""
    with lzma.open(source, "rt") as text:
        rows = [row for row in csv.reader(text) if row]
    columns = [[float(row[index]) for row in rows] for index in COLUMNS.values()]
    deviations = [statistics.stdev(column) for column in columns]
    scaled = [[f"{value / by:.7g}" for value in column] for column, by in zip(columns, deviations, strict=True)]
    with target.open("w") as file:
        csv.writer(file).writerows([[*COLUMNS, "rich"], *zip(*scaled, [int(">" in r[-1]) for r in rows], strict=True)])


def fit(data: Path, *flags: object) -> tuple[list[float], list[float]]:
    with tempfile.TemporaryDirectory() as out:
        subprocess.check_output([HANSE, "fit", data, "--label", "rich", "--plain", "--out", out, *map(str, flags)])
        found = json.loads(Path(out, "fit.json").read_text())["coefficients"]
    return [one["value"] for one in found], [one["standard_error"] for one in found]


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    repeats = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "census.csv")
        prepare(sys.argv[1], data)
        full, _ = fit(data)
        print("full fit:", ", ".join(f"{value:.4f}" for value in full))
        for name in sys.argv[3:] or SIZES:
            fits = [fit(data, "--sampling", name, "--sample-size", SIZES[name], "--seed", n) for n in range(repeats)]
            squared = statistics.mean(
                sum((a - b) ** 2 for a, b in zip(values, full, strict=True)) for values, _ in fits
            )
            claimed = statistics.mean(sum(error**2 for error in errors) for _, errors in fits)
            print(f"{name}: mean squared error {squared:.3f}, from the standard errors {claimed:.3f}", flush=True)


if __name__ == "__main__":
    main()
