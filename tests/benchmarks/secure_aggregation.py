#!/usr/bin/python3
"""What secure aggregation gains in accuracy and costs in time, with ten banks of which nine are assumed honest.

secure_aggregation.py accuracy SETS_DIR [SET,SET] [flags of hanse simulate]
secure_aggregation.py time SETS_DIR [SET,SET] [flags of hanse simulate]
secure_aggregation.py daemons RELEASE_TICK
"""

import re
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from pilot_figures import ONE_RUN, Job, consortium
from sets import FLAGS, precisions_in, simulate_command
from timing import measure

APART = ["--banks", "10"]
MASKED = [*APART, "--secure-aggregation", "--honest", "9"]
TURNS = 5


@dataclass
class Outcome:
    scores: list[float]
    seconds: float
    cpu_seconds: float


def simulate(sets: Path, name: str, flags: list[str], repeats: int) -> Outcome:
    """`repeats` and ε = 1 hold unless the flags say otherwise."""
    defaults = {"--epsilon": "1", "--repeats": str(repeats)}
    flags = [*flags, "--no-refine", *(word for pair in defaults.items() if pair[0] not in flags for word in pair)]
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "out"
        used = measure(simulate_command(sets, name, out, flags))
        return Outcome(precisions_in(out), used.seconds, used.cpu_seconds)


def accuracy(sets: Path, name: str, flags: list[str]) -> str:
    """Mean average precision, with its standard error."""
    cells, means = [], []
    for title, banks in (("one bank", ["--banks", "1"]), ("ten masked", MASKED), ("ten apart", APART)):
        scores = simulate(sets, name, [*banks, *flags], repeats=20).scores
        means.append(statistics.mean(scores))
        cells.append(f"{title} {means[-1]:.3f} ± {statistics.stdev(scores) / len(scores) ** 0.5:.3f}")
    return f"{', '.join(cells)}: masked keeps {means[1] / means[0]:.1%}"


def added_time(sets: Path, name: str, flags: list[str]) -> str:
    """The medians of one-run jobs that take turns."""
    turns = [[simulate(sets, name, [*banks, *flags], repeats=1) for banks in (APART, MASKED)] for _ in range(TURNS)]
    cells = []
    for figure in ("seconds", "cpu_seconds"):
        apart, masked = (statistics.median(getattr(turn[side], figure) for turn in turns) for side in (0, 1))
        cells.append(f"{figure} {apart:.2f} apart, {masked:.2f} masked ({masked / apart - 1:+.0%})")
    return "; ".join(cells)


def daemons(tick: float) -> str:
    """The median time of a one-run job, from its submission until every bank has the model."""
    with consortium(10) as pilot:
        policy: dict[str, object] = {"honest": 9}
        for name, bank in pilot.banks.items():
            shown = pilot.hanse("certs", "show", bank.folder / f"{name}.crt").stdout
            policy[f"banks.{name}"] = re.findall(r"^key +(\w+)", shown, re.MULTILINE)[0]
        for bank in pilot.banks.values():
            bank.stop()
            bank.configure({f"policy.secure_aggregation.{key}": value for key, value in policy.items()})
            bank.configure({"release_tick": tick})
            bank.start()
        pilot.coordinator.logs("bank joined", times=20)
        jobs = [ONE_RUN, ONE_RUN | {"secure_aggregation": True}]
        turns = [[Job(pilot, job).seconds for job in jobs] for _ in range(TURNS)]
    apart, masked = map(statistics.median, zip(*turns, strict=True))
    return f"seconds {apart:.2f} apart, {masked:.2f} masked ({masked / apart - 1:+.0%})"


def main() -> None:
    if len(sys.argv) == 3 and sys.argv[1] == "daemons":
        return print(daemons(float(sys.argv[2])))
    measures = {"accuracy": accuracy, "time": added_time}
    if len(sys.argv) < 3 or sys.argv[1] not in measures:
        sys.exit(__doc__)
    flags = sys.argv[3:]
    names = flags.pop(0).split(",") if flags and not flags[0].startswith("-") else list(FLAGS)
    for name in names:
        print(f"{name:10} {measures[sys.argv[1]](Path(sys.argv[2]), name, flags)}", flush=True)


if __name__ == "__main__":
    main()
