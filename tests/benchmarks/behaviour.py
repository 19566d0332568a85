#!/usr/bin/env python3
"""behaviour.py HANDBOOK.csv: features from the raw columns against the file's own, and what they add to a model."""

import io
import json
import statistics
import sys
import tempfile
from pathlib import Path

import pandas as pd
from sets import output_of

ROLES = ["--label=TX_FRAUD", "--customer=CUSTOMER_ID", "--time=TX_DATETIME", "--ignore=TX_DATETIME"]
EPSILONS = [1, 8, 32]


def compare_windows(theirs: pd.DataFrame, raw: Path) -> None:
    schema = raw.with_name("schema.toml")
    output_of("schema", raw, *ROLES, "--behaviour", "--out", schema)
    ours = pd.read_csv(io.StringIO(output_of("features", schema, raw)))
    # Of a customer's two payments in one second, the file does not say which it took for the earlier.
    tied = theirs.duplicated(["CUSTOMER_ID", "TX_DATETIME"], keep=False)
    swapped = tied & (ours.count_1d != theirs.CUSTOMER_ID_NB_TX_1DAY_WINDOW)
    print(f"{tied.sum()} rows share their customer and second, and {swapped.sum()} are counted in the other order")
    ours, theirs = ours[~tied], theirs[~tied]
    for days in (1, 7, 30):
        counts = (ours[f"count_{days}d"] != theirs[f"CUSTOMER_ID_NB_TX_{days}DAY_WINDOW"]).sum()
        means = (ours[f"mean_{days}d"] - theirs[f"CUSTOMER_ID_AVG_AMOUNT_{days}DAY_WINDOW"]).abs()
        print(f"{days} days: {counts} of {len(ours)} counts differ, and the means by at most {means.max():.5f}")
    print(f"{ours.in_series.mean():.3%} of the rows are taken for recurring")


def compare_models(raw: Path) -> None:
    one = raw.with_name("features.toml")
    one.write_text('[[feature]]\nname = "against_usual"\nkind = "against_usual"\nwindow = "90d"\n')
    for name, flags in {
        "amount alone": [],
        "usual features": ["--behaviour"],
        "one feature": ["--features", str(one)],
    }.items():
        out = raw.with_name(name)
        sweep = ["--epsilon", ",".join(map(str, EPSILONS)), "--repeats=10", "--seed=1"]
        output_of("simulate", raw, *ROLES, *flags, *sweep, "--out", out)
        results = json.loads((out / "results.json").read_text())
        print(f"{name}: average precision {results['methods'][0]['pooled']['metrics']['average_precision']:.3f} pooled")
        for epsilon in EPSILONS:
            runs = [run["metrics"]["average_precision"] for run in results["runs"] if run["epsilon"] == epsilon]
            print(f"  {statistics.mean(runs):.3f} at epsilon {epsilon}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    handbook = pd.read_csv(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "raw.csv"
        handbook[["TX_DATETIME", "CUSTOMER_ID", "TX_AMOUNT", "TX_FRAUD"]].to_csv(path, index=False)
        compare_windows(handbook, path)
        compare_models(path)
