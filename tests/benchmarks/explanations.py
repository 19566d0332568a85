#!/usr/bin/env python3
"""explanations.py SETS [NAME...]: the cost of `score --reasons` beside XGBoost's, and an ONNX export's largest error.

Each set gets a boosted model, and XGBoost as many trees of the same depth. Times are CPU seconds on the test file's
first 100,000 rows. Ours is the whole command, from CSV to CSV; XGBoost's is `predict` alone.
"""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import pandas as pd
import xgboost
from sets import FLAGS, HANSE, output_of
from timing import measure, timed

ROWS = 100_000
DEPTH = 5


def peer_seconds(model: dict[str, Any], trees: int, train: pd.DataFrame, test: pd.DataFrame) -> list[float]:
    """For its Shapley values, and for its approximation of them."""
    schema = model["schema"]
    names = [column["name"] for column in schema["columns"]]
    rows = pd.concat([train, test])[names]
    rows = rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category"))
    labels = train[schema["label"]].astype(str) == schema["positive"]
    settings = {"objective": "binary:logistic", "max_depth": DEPTH, "eta": 0.1, "nthread": 1}
    booster = xgboost.train(settings, xgboost.DMatrix(rows[: len(train)], labels, enable_categorical=True), trees)
    unseen = xgboost.DMatrix(rows[len(train) :], enable_categorical=True)
    explain = partial(booster.predict, unseen, pred_contribs=True)
    return [timed(partial(explain, approx_contribs=approximate)).cpu for approximate in (False, True)]


def onnx_error(model: Path, data: Path, test: pd.DataFrame) -> float:
    output_of("export", model, "--onnx", model.with_suffix(".onnx"))
    session = onnxruntime.InferenceSession(model.with_suffix(".onnx"))
    feed = {
        wanted.name: test[wanted.name].to_numpy(object if wanted.type == "tensor(string)" else float)
        for wanted in session.get_inputs()
    }
    expected = np.array(output_of("score", model, data).split()[1:], float)
    return float(np.abs(session.run(["score"], feed)[0] - expected).max())


def compare(sets: Path, name: str, folder: Path) -> str:
    train, data, path = sets / f"{name}-train.csv", folder / "test.csv", folder / "model.json"
    separator = ";" if name == "marketing" else ","
    test = pd.read_csv(sets / f"{name}-test.csv", sep=separator, nrows=ROWS)
    test.to_csv(data, index=False)
    output_of("fit", train, *FLAGS[name].split(), "--model", "boosted", "--out", folder)
    model = json.loads(path.read_text())
    trees = len(model["scorer"]["parts"][-1]["trees"])
    ours = measure([HANSE, "score", path, data, "--reasons"]).cpu_seconds
    exact, rough = peer_seconds(model, trees, pd.read_csv(train, sep=separator), test)
    return (
        f"{name:10} {len(test)} rows, {trees} trees: hanse {ours:.2f} s, XGBoost {exact:.2f} s "
        f"({rough:.2f} s approximate); ONNX differs by at most {onnx_error(path, data, test):.1e}"
    )


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for name in sys.argv[2:] or FLAGS:
        with tempfile.TemporaryDirectory() as folder:
            print(compare(Path(sys.argv[1]), name, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
