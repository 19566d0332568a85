#!/usr/bin/env python3
"""recurring_speed.py [--no-peer]: a million generated transactions against pandas with DBSCAN, and growth with rows."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "support"))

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


def timed(command: list[str]) -> tuple[float, float]:
    """Wall and CPU seconds."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(
        command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=ROOT / "tests/support"
    )
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def ours(path: Path, method: str) -> tuple[float, float]:
    columns = ["--account=account", "--date=date", "--amount=amount", f"--method={method}"]
    walls, cpus = zip(
        *(timed([str(ROOT / "build/hanse"), "recurring", str(path), *columns]) for _ in range(RUNS)), strict=True
    )
    return min(walls), min(cpus)


def compare(name: str, slow: tuple[float, float], fast: tuple[float, float]) -> None:
    print(
        f"{name}: {slow[0]:.3f} s against {fast[0]:.3f} s, {slow[0] / fast[0]:.1f} times; "
        f"CPU {slow[1]:.3f} s against {fast[1]:.3f} s, {slow[1] / fast[1]:.1f} times"
    )


def main(folder: Path) -> None:
    by_account = sorted(accounts.generate(4500), key=lambda row: row.account)
    files = {}
    for size in (ROWS // 10, ROWS):
        rows = sorted(by_account[:size], key=lambda row: row.date)
        files["many accounts", size] = accounts.write(folder / f"many-{size}.csv", rows)
        files["one account", size] = accounts.write(
            folder / f"one-{size}.csv", [row._replace(account=1) for row in rows]
        )
    peer = None if "--no-peer" in sys.argv else timed([sys.executable, "-c", PEER, str(files["many accounts", ROWS])])
    for method in ("auto", "rules", "dbscan"):
        for shape in ("many accounts", "one account"):
            large = ours(files[shape, ROWS], method)
            compare(f"{method}, {shape}, ten times the rows", large, ours(files[shape, ROWS // 10], method))
            if peer and shape == "many accounts":
                compare(f"pandas and scikit-learn against {method}", peer, large)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
