"""The five benchmark sets, as NAME-train.csv and NAME-test.csv in one folder, and how to simulate on them."""

from pathlib import Path

HANSE = Path(__file__).resolve().parents[2] / "build" / "hanse"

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
