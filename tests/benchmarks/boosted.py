#!/usr/bin/env python3
"""boosted.py SETS_DIR: one private boosted model on paysim, from CSV to scores, beside XGBoost and DP-EBM.

It needs pandas, pyarrow, xgboost and interpret-core.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from interpret.privacy import DPExplainableBoostingClassifier
from sets import simulate_command
from sklearn.metrics import average_precision_score
from timing import measure
from xgboost import XGBClassifier

FLAGS = ["--model", "boosted", "--mechanism", "gaussian", "--epsilon", "1", "--repeats", "1"]
PEERS: dict[str, Callable[[], Any]] = {
    "XGBoost": lambda: XGBClassifier(n_estimators=200, max_depth=5, learning_rate=0.1, enable_categorical=True),
    "DP-EBM": lambda: DPExplainableBoostingClassifier(epsilon=1, delta=1e-8),
}


def read(path: Path) -> tuple[Any, Any]:
    rows = pd.read_csv(path, engine="pyarrow").drop(columns=["nameOrig", "nameDest", "isFlaggedFraud"])
    return rows.drop(columns="isFraud").astype({"type": "category"}), rows["isFraud"]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sets = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        runs = sorted(measure(simulate_command(sets, "paysim", Path(folder) / str(k), FLAGS)) for k in range(3))
    ours = runs[1].seconds
    print(f"Hanse    {ours:6.1f} s, the median of 3", flush=True)
    for name, make in PEERS.items():
        start = time.perf_counter()
        model = make().fit(*read(sets / "paysim-train.csv"))
        rows, labels = read(sets / "paysim-test.csv")
        precision = average_precision_score(labels, model.predict_proba(rows)[:, 1])
        seconds = time.perf_counter() - start
        print(f"{name:8} {seconds:6.1f} s, {seconds / ours:.1f} times as long, precision {precision:.3f}", flush=True)


if __name__ == "__main__":
    main()
