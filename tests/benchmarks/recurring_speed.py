#!/usr/bin/env python3
"""recurring_speed.py [--no-peer]: a million generated transactions against pandas with DBSCAN, and growth with rows."""

import sys
import tempfile
from pathlib import Path

from sets import HANSE
from timing import Usage, measure

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

import accounts  # noqa: E402

ROWS = 1_000_000
RUNS = 5
PEER = """
import sys, cylinder, pandas as pd
log = pd.read_csv(sys.argv[1], parse_dates=["date"])
groups = log[log.amount != 0].groupby(["account", log.amount > 0])
log["series"] = pd.concat(pd.Series(cylinder.cluster(rows).labels_, rows.index) for _, rows in groups)
log[["series"]].to_csv(sys.stdout)
"""


def ours(path: Path, method: str) -> Usage:
    """The least of each figure."""
    columns = ["--account=account", "--date=date", "--amount=amount", f"--method={method}"]
    runs = [measure([HANSE, "recurring", path, *columns]) for _ in range(RUNS)]
    return Usage(*map(min, zip(*runs, strict=True)))


def compare(name: str, slow: Usage, fast: Usage) -> None:
    def beside(more: float, less: float) -> str:
        return f"{more:.3f} s against {less:.3f} s, {more / less:.1f} times"

    print(f"{name}: {beside(slow.seconds, fast.seconds)}; CPU {beside(slow.cpu_seconds, fast.cpu_seconds)}")


def main(folder: Path) -> None:
    by_account = sorted(accounts.generate(4500), key=lambda row: row.account)
    files = {}
    for size in (ROWS // 10, ROWS):
        rows = sorted(by_account[:size], key=lambda row: row.date)
        files["many accounts", size] = accounts.write(folder / f"many-{size}.csv", rows)
        files["one account", size] = accounts.write(
            folder / f"one-{size}.csv", [row._replace(account=1) for row in rows]
        )
    script = [sys.executable, "-c", PEER, files["many accounts", ROWS]]
    peer = None if "--no-peer" in sys.argv else measure(script, cwd=Path(accounts.__file__).parent)
    for method in ("auto", "rules", "dbscan"):
        for shape in ("many accounts", "one account"):
            large = ours(files[shape, ROWS], method)
            compare(f"{method}, {shape}, ten times the rows", large, ours(files[shape, ROWS // 10], method))
            if peer and shape == "many accounts":
                compare(f"pandas and scikit-learn against {method}", peer, large)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
