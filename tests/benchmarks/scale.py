#!/usr/bin/python3
"""scale.py [rows|columns|banks...]: time and memory of simulate and score as the input grows. Needs 3 GB of disk."""

import json
import random
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from sets import HANSE
from timing import measure

BLOCK_CELLS = 500_000


class Case(NamedTuple):
    rows: int
    columns: int = 8
    banks: int = 3


SERIES = {
    "rows": [Case(4_000_000), Case(16_000_000), Case(64_000_000)],
    "columns": [Case(200_000, columns=100), Case(200_000, columns=1000)],
    "banks": [Case(4_000_000, banks=10), Case(4_000_000, banks=100)],
}


def generate(path: Path, case: Case) -> None:
    """One block of random rows, repeated: a category, numbers of which five are larger in frauds, and the label."""
    draw = random.Random(1)
    numbers = range(case.columns - 1)
    lines = []
    for _ in range(BLOCK_CELLS // case.columns):
        fraud = draw.random() < 0.02
        cells = (f"{draw.lognormvariate(1 + (fraud and number < 5), 1):.2f}" for number in numbers)
        lines.append(f"{draw.choice(['web', 'shop', 'atm'])},{','.join(cells)},{fraud:d}\n")
    block = "".join(lines)
    with path.open("w") as file:
        file.write(f"channel,{','.join(f'x{number}' for number in numbers)},fraud\n")
        file.writelines([block] * (case.rows // len(lines)))


def run(case: Case, folder: Path) -> None:
    data, out = folder / "rows.csv", folder / "out"
    generate(data, case)
    flags = ["--label", "fraud", "--epsilon", "1", "--repeats", "1", "--banks", str(case.banks), "--out", str(out)]
    simulate = measure([HANSE, "simulate", data, *flags, "--no-refine"])
    model = out / json.loads((out / "results.json").read_text())["runs"][0]["model"]
    score = measure([HANSE, "score", model, data])
    figures = (
        f"{used.seconds:.1f} s | {used.cpu_seconds:.1f} s | {used.megabytes:,.0f} MB" for used in (simulate, score)
    )
    print(f"| {case.rows:,} | {case.columns:,} | {case.banks} | {' | '.join(figures)} |", flush=True)


def main() -> None:
    if not set(sys.argv[1:]) <= set(SERIES):
        sys.exit(__doc__)
    print("| Rows | Columns | Banks | simulate | CPU | Memory | score | CPU | Memory |")
    print("|---:" * 9 + "|")
    for series in sys.argv[1:] or SERIES:
        for case in SERIES[series]:
            with tempfile.TemporaryDirectory() as folder:
                run(case, Path(folder))


if __name__ == "__main__":
    main()
