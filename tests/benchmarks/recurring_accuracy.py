#!/usr/bin/python3
"""recurring_accuracy.py [TRANSACTIONS ORDERS]: each method on generated accounts, and on Berka's files if given."""

import csv
import sys
import tempfile
from collections import Counter
from pathlib import Path

from sets import output_of

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

import accounts  # noqa: E402

METHODS = ["auto", "rules", "dbscan"]


def flags(path: Path, method: str, *columns: str) -> list[bool]:
    found = output_of("recurring", path, "--date=date", "--amount=amount", *columns, "--method", method)
    return [row["series"] != "" for row in csv.DictReader(found.splitlines())]


def share(found: list[bool], among: list[bool]) -> str:
    hits = sum(one and other for one, other in zip(found, among, strict=True))
    return f"{hits / sum(among):.2%} ({hits} of {sum(among)})"


def generated() -> None:
    rows = accounts.generate(2000, seed=2)
    truth = [row.period != "" for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        path = accounts.write(Path(folder) / "log.csv", rows)
        for method in METHODS:
            found = flags(path, method, "--account=account")
            print(f"generated, {method}: precision {share(truth, found)}, recall {share(found, truth)}")
            for period in accounts.PERIODS if method == "auto" else []:
                print(f"  {period}: recall {share(found, [row.period == period for row in rows])}")


def read(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter=";"))


def berka(transactions: Path, orders: Path) -> None:
    rows = read(transactions)
    standing = {(order["account_id"], order["bank_to"], order["account_to"]) for order in read(orders)}
    keys = [(row["account_id"], row["bank"], row["account"].removesuffix(".0")) for row in rows]
    counts = Counter(keys)
    paid = [key in standing and counts[key] >= 6 for key in keys]
    cash = [row["operation"].startswith("VYBER") and not row["k_symbol"] for row in rows]
    for method in METHODS:
        found = flags(transactions, method, "--account=account_id", "--direction=type")
        print(f"Berka, {method}: standing orders {share(found, paid)}, withdrawals {share(found, cash)}")


if __name__ == "__main__":
    if len(sys.argv) not in (1, 3):
        sys.exit(__doc__)
    generated()
    if len(sys.argv) == 3:
        berka(Path(sys.argv[1]), Path(sys.argv[2]))
