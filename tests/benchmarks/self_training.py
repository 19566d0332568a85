#!/usr/bin/python3
"""self_training.py SETS [--sets A,B] [--models A,B] [--epsilon E]: what self-training gains at 10% of the labels.

With --epsilon it measures a federation of three banks, and otherwise a bank alone. Each pair of runs hides the same
labels. It prints the supervised model's average precision, the mean gain and that gain's standard error.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

from sets import FLAGS, HANSE, precisions_in, simulate_command


def alone(sets: Path, name: str, out: Path, flags: list[str]) -> list[float]:
    subprocess.check_output([HANSE, "fit", sets / f"{name}-train.csv", *FLAGS[name].split(), *flags, "--out", out])
    found = subprocess.check_output([HANSE, "evaluate", out / "model.json", sets / f"{name}-test.csv", "--json"])
    return [json.loads(found)["metrics"]["average_precision"]]


def federated(sets: Path, name: str, out: Path, flags: list[str]) -> list[float]:
    subprocess.run(simulate_command(sets, name, out, flags), check=True, capture_output=True)
    return precisions_in(out)


def precisions(arguments: argparse.Namespace, name: str, method: list[str]) -> list[float]:
    found = []
    for seed in range(1, arguments.seeds + 1):
        flags = [*method, "--labelled", "0.1", "--seed", str(seed)]
        with tempfile.TemporaryDirectory() as out:
            if arguments.epsilon:
                flags += ["--epsilon", arguments.epsilon, "--repeats", arguments.repeats]
            found += (federated if arguments.epsilon else alone)(arguments.folder, name, Path(out), flags)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", default=",".join(FLAGS))
    parser.add_argument("--models", default="logistic,svm,lda,qda")
    parser.add_argument("--epsilon")
    parser.add_argument("--step", help="a longer step makes fewer iterations, which trees are slow at")
    parser.add_argument("--seeds", type=int, default=3, help="choices of the hidden labels")
    parser.add_argument("--repeats", default="4", help="private runs for each choice")
    arguments = parser.parse_args()
    step = ["--self-train-step", arguments.step] if arguments.step else []
    for name in arguments.sets.split(","):
        cells = []
        for model in arguments.models.split(","):
            supervised = precisions(arguments, name, ["--model", model])
            trained = precisions(arguments, name, ["--model", model, "--self-train", *step])
            gains = [after - before for before, after in zip(supervised, trained, strict=True)]
            error = f" ± {statistics.stdev(gains) / len(gains) ** 0.5:.3f}" if len(gains) > 1 else ""
            cells.append(f"{statistics.mean(supervised):.3f} {statistics.mean(gains):+.3f}{error}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
