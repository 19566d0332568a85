#!/usr/bin/env python3
"""fit_peers.py SETS [--sets A,B] [--methods A,B]: `hanse fit` beside its peers, in accuracy and in time.

SETS holds NAME-train.csv and NAME-test.csv. It needs scikit-learn, imbalanced-learn, XGBoost and LightGBM.
Times leave out reading the file. Under `taskset -c 0`, CPU times stay comparable on a busy machine.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from lightgbm import LGBMClassifier
from sets import FLAGS, HANSE
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

PEERS: dict[str, dict[str, Callable[[], Any]]] = {
    "logistic": {"lbfgs": LogisticRegression, "newton": lambda: LogisticRegression(solver="newton-cholesky")},
    "svm": {"liblinear": lambda: LinearSVC(dual=False)},
    "lda": {"lsqr": lambda: LinearDiscriminantAnalysis(solver="lsqr")},
    "qda": {"svd": lambda: QuadraticDiscriminantAnalysis(reg_param=1e-4)},
    "forest": {"scikit-learn": lambda: RandomForestClassifier(n_jobs=-1, random_state=0)},
    "boosted": {
        "xgboost": lambda: XGBClassifier(n_estimators=200, max_depth=5, learning_rate=0.1),
        "lightgbm": lambda: LGBMClassifier(n_estimators=200, max_depth=5, reg_lambda=1, min_child_weight=1, verbose=-1),
    },
}
SELF_TRAINING = ["--self-train", "--self-train-step", "0.005", "--confidence", "0.5", "--pick", "overall"]
ITERATIONS = 200
TIMED_ITERATIONS = (25, 75, 125, 175)


class Case:
    """One set: its files for Hanse, and its standardised matrices for the peers."""

    def __init__(self, folder: Path, name: str) -> None:
        self.flags = FLAGS[name].split()
        roles = dict(zip(self.flags[::2], self.flags[1::2], strict=True))
        label, positive = roles["--label"], roles.get("--positive", "1")
        self.name = name
        self.files = [folder / f"{name}-{part}.csv" for part in ("train", "test")]
        unused = [*roles.get("--ignore", "").split(","), "Unnamed: 0"]
        separator = ";" if name == "marketing" else ","
        frames = [pd.read_csv(file, sep=separator, usecols=lambda column: column not in unused) for file in self.files]
        self.y, self.test_y = ((frame.pop(label).astype(str) == positive).to_numpy() for frame in frames)
        train, test = (pd.get_dummies(frame, dtype=float) for frame in frames)
        self.x, self.test_x = (
            ((frame.reindex(columns=train.columns, fill_value=0) - train.mean()) / train.std()).fillna(0).to_numpy()
            for frame in (train, test)
        )

    def show(self, method: str, who: str, wall: float, cpu: float, precision: float = np.nan) -> None:
        print(f"{self.name:<10}{method:<14}{who:<22}{wall:9.3f} s{cpu:9.3f} s CPU   AP {precision:.3f}", flush=True)

    def hanse(self, method: str, flags: list[str], parts: tuple[str, ...] = ("last_fit", "all")) -> None:
        with tempfile.TemporaryDirectory() as out:
            subprocess.check_output([HANSE, "fit", self.files[0], *self.flags, *flags, "--out", out])
            seconds = json.loads(Path(out, "fit.json").read_text())["seconds"]
            found = json.loads(
                subprocess.check_output([HANSE, "evaluate", f"{out}/model.json", self.files[1], "--json"])
            )
        for part in parts:
            wall, cpu = seconds[part].values()
            self.show(method, f"hanse {part}", wall, cpu, found["metrics"]["average_precision"])

    def classifier(self, method: str) -> None:
        self.hanse(method, ["--model", method])
        for name, make in PEERS[method].items():
            peer = make()
            times = timed(peer.fit, self.x, self.y)
            self.show(method, name, *times, average_precision_score(self.test_y, scores(peer, self.test_x)))

    def self_training(self, kind: str) -> None:
        """The peer's 200 iterations are estimated from four, spread evenly, each a fit and a pass over the pool."""
        self.hanse(f"self-{kind}", ["--model", kind, "--labelled", "0.1", *SELF_TRAINING], ("all",))
        rows = np.random.default_rng(0).permutation(len(self.y))[len(self.y) // 50 :]  # Less the validation rows.
        for name, make in PEERS[kind].items():
            total = np.zeros(2)
            for iteration in TIMED_ITERATIONS:
                taken, pool = np.split(rows, [int(len(rows) * (0.08 + 0.92 * iteration / ITERATIONS))])
                peer = make()
                total += timed(peer.fit, self.x[taken], self.y[taken])
                total += timed(scores, peer, self.x[pool])
            self.show(f"self-{kind}", name, *(total * ITERATIONS / len(TIMED_ITERATIONS)))

    def run(self, method: str) -> None:
        if method in PEERS:
            self.classifier(method)
        elif method.startswith("self-"):
            self.self_training(method.removeprefix("self-"))
        elif method == "smote":
            self.hanse(method, ["--sampling", method], ("sampling",))
            self.show(method, "imbalanced-learn", *timed(SMOTE().fit_resample, self.x, self.y))
        else:
            self.hanse(method, ["--sampling", method])


def timed(work: Callable[..., object], *arguments: object) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work(*arguments)
    return time.perf_counter() - wall, time.process_time() - cpu


def scores(peer: Any, x: Any) -> Any:
    return peer.decision_function(x) if hasattr(peer, "decision_function") else peer.predict_proba(x)[:, 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", default=",".join(FLAGS))
    parser.add_argument("--methods", default=",".join([*PEERS, "smote", "mvc", "mmse"]), help="also self-MODEL")
    arguments = parser.parse_args()
    for name in arguments.sets.split(","):
        case = Case(arguments.folder, name)
        for method in arguments.methods.split(","):
            case.run(method)


if __name__ == "__main__":
    main()
