#!/usr/bin/env python3
"""python_call.py SETS_DIR [SET [ROUNDS]]: the time of a call from Python beside that of the same command.

Run it with an interpreter that has the package. Imports, and reading the frame, come before the clock starts.
"""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from sets import FLAGS, HANSE
from timing import Seconds, timed

import hanse


def timed_in_scratch(work: Callable[[Path], object]) -> Seconds:
    with tempfile.TemporaryDirectory() as folder:
        return timed(work, Path(folder) / "out")


def run(*words: object) -> None:
    subprocess.run([HANSE, *map(str, words)], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def compare(name: str, ways: dict[str, Callable[[Path], object]], rounds: int) -> None:
    times = [[timed_in_scratch(work) for work in ways.values()] for _ in range(rounds)]
    medians = [[statistics.median(each) for each in zip(*way, strict=True)] for way in zip(*times, strict=True)]
    for way, (seconds, used) in zip(ways, medians, strict=True):
        print(
            f"{name:9} {way:8} {seconds:6.2f} s {seconds / medians[0][0] - 1:+5.0%}"
            f"{used:8.2f} CPU s {used / medians[0][1] - 1:+5.0%}",
            flush=True,
        )


def main(sets: str, name: str = "handbook", rounds: str = "5") -> None:
    path = Path(sets) / f"{name}-train.csv"
    flags = FLAGS[name].split()
    options: dict[str, Any] = {flag[2:]: value.split(",") for flag, value in zip(flags[::2], flags[1::2], strict=True)}
    options = {key: value if key == "ignore" else value[0] for key, value in options.items()}
    frame = pd.read_csv(path)
    model, simulate = hanse.fit(path, **options), hanse.simulate
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder) / "model.json")
        calls: dict[str, tuple[Callable[[Path], object], Callable[[Any, Path], object]]] = {
            "simulate": (
                lambda out: run("simulate", path, *flags, "--seed", 1, "--out", out),
                lambda data, out: simulate(data, **options, seed=1, out=out, progress=False).runs,
            ),
            "fit": (
                lambda out: run("fit", path, *flags, "--out", out),
                lambda data, out: hanse.fit(data, **options, progress=False).save(out),
            ),
            "score": (
                lambda _: run("score", Path(folder) / "model.json", path),
                lambda data, _: model.score(data, progress=False),
            ),
        }
        for call, (command, function) in calls.items():
            compare(
                call,
                {"command": command, "path": partial(function, path), "frame": partial(function, frame)},
                int(rounds),
            )


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
