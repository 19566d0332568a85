#!/usr/bin/env python3
"""fit_peers.py SETS [--speed | --sets A,B --methods A,B]: `hanse fit` beside its peers, in accuracy and in time.

SETS holds NAME-train.csv and NAME-test.csv. It needs scikit-learn, imbalanced-learn, XGBoost and LightGBM.
Times leave out reading the file. Under `taskset -c 0` both sides have one thread, and CPU times stay comparable on
a busy machine. --speed runs the quicker cases of the speed goals.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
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
from timing import timed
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
LINEAR = ["logistic", "svm", "lda", "qda"]
SPEED = {
    "ulb": [*LINEAR, "smote", "boosted", *(f"self-{kind}" for kind in [*LINEAR, "forest"])],
    "credit": [*LINEAR, "smote", "boosted"],
    "marketing": [*LINEAR, "smote", "boosted", "forest"],
    "paysim": ["mvc"],
}
ITERATIONS = 200
TIMED_ITERATIONS = (25, 75, 125, 175)
# A forest's self-training is timed on a part, and scaled up: Hanse's iterations, and the peer's trees.
FOREST_ITERATIONS, FOREST_TREES = 20, 4
MOST_FOREST_ROWS = 110_000  # Genuine ones, for the peer. On more it takes minutes.


@dataclass
class Result:
    who: str
    wall: float
    cpu: float
    precision: float = np.nan

    def __str__(self) -> str:
        return f"{self.who:<26}{self.wall:9.3f} s{self.cpu:9.3f} s CPU   AP {self.precision:.3f}"


class Case:
    """One set: its files for Hanse, and its standardised matrices for the peers."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self.flags = FLAGS[name].split()
        self.files = [folder / f"{name}-{part}.csv" for part in ("train", "test")]

    @cached_property
    def frames(self) -> list[tuple[Any, Any]]:
        roles = dict(zip(self.flags[::2], self.flags[1::2], strict=True))
        label, positive = roles["--label"], roles.get("--positive", "1")
        unused = [*roles.get("--ignore", "").split(","), "Unnamed: 0"]
        separator = ";" if self.name == "marketing" else ","
        frames = [pd.read_csv(file, sep=separator, usecols=lambda column: column not in unused) for file in self.files]
        return [(frame.drop(columns=label), frame[label].isin([positive, 1]).to_numpy()) for frame in frames]

    @cached_property
    def matrices(self) -> list[tuple[Any, Any]]:
        train, test = (pd.get_dummies(frame, dtype=float) for frame, _ in self.frames)
        mean, deviation = train.mean(), train.std()
        return [
            (((frame.reindex(columns=train.columns, fill_value=0) - mean) / deviation).fillna(0).to_numpy(), y)
            for frame, (_, y) in zip((train, test), self.frames, strict=True)
        ]

    def coefficients(self) -> None:
        """The numbers' logistic coefficients at the same ridge, which is 0.01 on a number and 1 on a level."""
        frame, y = self.frames[0]
        numbers = frame.select_dtypes("number")
        x = ((numbers - numbers.mean()) / numbers.std(ddof=0)).fillna(0)
        for name in frame.columns.difference(numbers.columns):
            x = x.join(pd.get_dummies(frame[name], prefix=name, dtype=float) / 10)
        peer = LogisticRegression(C=100, solver="newton-cholesky", tol=1e-10).fit(x, y)
        expected = pd.Series(peer.coef_[0], x.columns)[numbers.columns] / numbers.std(ddof=0)
        with tempfile.TemporaryDirectory() as out:
            subprocess.check_output([HANSE, "fit", self.files[0], *self.flags, "--plain", "--out", out])
            found = pd.DataFrame(json.loads(Path(out, "fit.json").read_text())["coefficients"]).set_index("name")
        found = found.loc[numbers.columns]
        gap = ((found["value"] - expected).abs() / found["standard_error"]).max()
        print(
            f"{self.name:<10}coefficients differ from scikit-learn's by at most {gap:.4f} standard errors", flush=True
        )

    def fit(self, who: str, flags: list[str], part: str, scale: float = 1) -> Result:
        with tempfile.TemporaryDirectory() as out:
            subprocess.check_output([HANSE, "fit", self.files[0], *self.flags, *flags, "--out", out])
            seconds = json.loads(Path(out, "fit.json").read_text())["seconds"][part]
            found = subprocess.check_output([HANSE, "evaluate", f"{out}/model.json", self.files[1], "--json"])
        precision = json.loads(found)["metrics"]["average_precision"]
        return Result(who, scale * seconds["wall"], scale * seconds["cpu"], precision)

    def hanse(self, method: str) -> Iterator[Result]:
        kind = method.removeprefix("self-")
        flags, part, scale = ["--model" if kind in PEERS else "--sampling", kind], "last_fit", 1.0
        if kind != method:
            iterations = FOREST_ITERATIONS if kind == "forest" else ITERATIONS
            flags += f"--labelled 0.1 --self-train --self-train-step {1 / iterations} --confidence 0.5".split()
            flags, part, scale = [*flags, "--pick", "overall"], "all", ITERATIONS / iterations
        yield self.fit("hanse", flags, "sampling" if kind == "smote" else part, scale)
        if kind in [*LINEAR, "mvc", "mmse"]:
            yield self.fit("hanse --plain", [*flags, "--plain"], part)

    def peers(self, method: str) -> Iterator[Result]:
        (x, y), (test_x, test_y) = self.matrices
        if method == "smote":
            yield Result("imbalanced-learn", *timed(SMOTE().fit_resample, x, y))
            return
        kept = MOST_FOREST_ROWS / (~y).sum() if method == "forest" else 1
        if kept < 1:
            rows = y | (np.random.default_rng(0).random(len(y)) < kept)
            x, y = x[rows], y[rows]
        for name, make in PEERS.get(method.removeprefix("self-"), PEERS["logistic"]).items():
            if method.startswith("self-"):
                yield Result(name, *self_training(make(), x, y))
                continue
            peer = make()
            times = timed(peer.fit, x, y)
            who = name if kept >= 1 else f"{name}, {kept:.0%} genuine"
            yield Result(who, *times, average_precision_score(test_y, scores(peer, test_x)))

    def compare(self, method: str, sides: list[str]) -> None:
        peers = list(self.peers(method)) if "peers" in sides else []
        for peer in peers:
            print(f"{self.name:<10}{method:<14}{peer}", flush=True)
        for own in self.hanse(method) if "hanse" in sides else []:
            ratios = ""
            if peers:
                wall, cpu = min(peer.wall for peer in peers), min(peer.cpu for peer in peers)
                ratios = f"   {wall / own.wall:.1f} times as fast by the clock, {cpu / own.cpu:.1f} by CPU"
            print(f"{self.name:<10}{method:<14}{own}{ratios}", flush=True)


def self_training(peer: Any, x: Any, y: Any) -> tuple[float, float]:
    """The peer's 200 iterations are estimated from four, spread evenly, each a fit and a pass over the pool."""
    scale = ITERATIONS / len(TIMED_ITERATIONS)
    if isinstance(peer, RandomForestClassifier):
        scale *= peer.n_estimators / FOREST_TREES
        peer.set_params(n_estimators=FOREST_TREES)
    rows = np.random.default_rng(0).permutation(len(y))[len(y) // 50 :]  # Less the validation rows.
    total = np.zeros(2)
    for iteration in TIMED_ITERATIONS:
        taken, pool = np.split(rows, [int(len(rows) * (0.08 + 0.92 * iteration / ITERATIONS))])
        total += timed(peer.fit, x[taken], y[taken])
        total += timed(scores, peer, x[pool])
    return scale * total[0], scale * total[1]


def scores(peer: Any, x: Any) -> Any:
    return peer.decision_function(x) if hasattr(peer, "decision_function") else peer.predict_proba(x)[:, 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", default=",".join(FLAGS))
    parser.add_argument(
        "--methods", default=",".join([*PEERS, "smote", "mvc", "mmse"]), help="also self-MODEL and coefficients"
    )
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--sides", default="peers,hanse")
    arguments = parser.parse_args()
    cases = SPEED if arguments.speed else dict.fromkeys(arguments.sets.split(","), arguments.methods.split(","))
    for name, methods in cases.items():
        case = Case(arguments.folder, name)
        for method in methods:
            if method == "coefficients":
                case.coefficients()
            else:
                case.compare(method, arguments.sides.split(","))


if __name__ == "__main__":
    main()
