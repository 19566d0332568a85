"""Generated accounts whose recurring series are known, among payments that only look like one."""

import calendar
import csv
import random
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

START, END = date(2019, 1, 1), date(2023, 12, 31)
DAYS = {"weekly": 7, "fortnightly": 14}
MONTHS = {"monthly": 1, "quarterly": 3, "yearly": 12}
PERIODS = [*DAYS, *MONTHS]
LENGTHS = {"weekly": (12, 60), "fortnightly": (10, 40), "monthly": (8, 48), "quarterly": (6, 20), "yearly": (5, 5)}


class Row(NamedTuple):
    account: int
    date: date
    amount: float
    period: str = ""  # Empty outside a series.


def in_month(month: int, day: int) -> date:
    year, month = START.year + month // 12, month % 12 + 1
    return date(year, month, min(day, calendar.monthrange(year, month)[1]))


def any_day(draw: random.Random) -> date:
    return START + timedelta(draw.randrange((END - START).days))


def due_dates(draw: random.Random, period: str) -> list[date]:
    count = draw.randint(*LENGTHS[period])
    if period in DAYS:
        first = START + timedelta(draw.randrange((END - START).days - count * DAYS[period]))
        return [first + timedelta(DAYS[period] * step) for step in range(count)]
    month, day = draw.randrange(60 - (count - 1) * MONTHS[period]), draw.randint(1, 31)
    return [in_month(month + MONTHS[period] * step, day) for step in range(count)]


def series(draw: random.Random, account: int, period: str) -> Iterator[Row]:
    """Each hardship comes independently: weekend shifts, a missed payment, a new price, a stray, a varying amount."""
    dates = due_dates(draw, period)
    if draw.random() < 0.5:
        back = draw.random() < 0.3
        dates = [day + timedelta((4 if back else 7) - day.weekday()) if day.weekday() > 4 else day for day in dates]
    if draw.random() < 0.4:
        del dates[draw.randrange(1, len(dates) - 1)]
    price = draw.choice([-1, -1, -1, 1]) * draw.lognormvariate(4.5, 1.2)
    change_at = draw.randrange(2, len(dates) - 1) if draw.random() < 0.3 else None
    spread = 0.005 if draw.random() < 0.2 else 0
    for step, day in enumerate(dates):
        if step == change_at:
            price *= draw.uniform(1.03, 1.3)
        yield Row(account, day, round(price * (1 + draw.uniform(-spread, spread)), 2), period)
    if draw.random() < 0.3:
        yield Row(account, any_day(draw), round(price, 2))


def others(draw: random.Random, account: int) -> Iterator[Row]:
    """Shopping, round sums of cash, and one amount on one day of the month but in months at random."""
    for _ in range(draw.randint(20, 200)):
        yield Row(account, any_day(draw), -round(draw.lognormvariate(3.3, 1), 2))
    for _ in range(draw.randint(0, 50)):
        yield Row(account, any_day(draw), -draw.choice([20, 50, 50, 100, 200]))
    if draw.random() < 0.5:
        amount, day = -round(draw.lognormvariate(4.5, 1.2), 2), draw.randint(1, 28)
        for month in draw.sample(range(60), draw.randint(8, 20)):
            yield Row(account, in_month(month, day), amount)


def generate(accounts: int, seed: int = 1) -> list[Row]:
    """In order of date, as a bank's log is."""
    draw = random.Random(seed)
    rows: list[Row] = []
    for account in range(1, accounts + 1):
        for _ in range(draw.randint(2, 6)):
            rows += series(draw, account, draw.choice(PERIODS))
        rows += others(draw, account)
    return sorted(rows, key=lambda row: row.date)


def write(path: Path, rows: list[Row]) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["account", "date", "amount"])
        writer.writerows(row[:3] for row in rows)
    return path
