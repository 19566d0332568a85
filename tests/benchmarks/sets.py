"""The five benchmark sets, as NAME-train.csv and NAME-test.csv in one folder, and how to run Hanse on them."""

import json
import os
import subprocess
from pathlib import Path

HANSE = Path(os.environ.get("HANSE", Path(__file__).resolve().parents[2] / "build" / "hanse")).resolve()

FLAGS = {
    "ulb": "--label Class",
    "paysim": "--label isFraud --ignore nameOrig,nameDest,isFlaggedFraud",
    "handbook": "--label TX_FRAUD --ignore TX_DATETIME,CUSTOMER_ID,TERMINAL_ID",
    "credit": "--label SeriousDlqin2yrs",
    "marketing": "--label y --positive yes --ignore duration",
}


def simulate_command(sets: Path, name: str, out: Path, flags: list[str]) -> list[str]:
    files = [str(sets / f"{name}-train.csv"), "--test", str(sets / f"{name}-test.csv")]
    return [str(HANSE), "simulate", *files, *FLAGS[name].split(), *flags, "--out", str(out)]


def output_of(*words: object) -> str:
    """Runs one of Hanse's commands."""
    return subprocess.run([HANSE, *map(str, words)], capture_output=True, text=True, check=True).stdout


def precisions_in(out: Path) -> list[float]:
    """Each run's average precision, from a simulation's folder."""
    return [run["metrics"]["average_precision"] for run in json.loads((out / "results.json").read_text())["runs"]]
