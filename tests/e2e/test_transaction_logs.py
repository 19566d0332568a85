"""From a raw log: recurring payments, profiles and behavioural features."""

import csv
import json
import random
import statistics
import sys
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

import pytest
from pilot import BANKS

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

import accounts
from accounts import Row, in_month

COLUMNS = ["--account", "account", "--date", "date", "--amount", "amount"]
ROLES = ["--label", "fraud", "--customer", "account", "--time", "date"]


def table(text):
    return list(csv.DictReader(text.splitlines()))


def save(path, lines):
    path.write_text("\n".join(lines) + "\n")
    return path


@pytest.fixture
def recurring(hanse, tmp_path):
    """Gives each row's series and the table of series, for rows or for a file."""

    def run(log, *flags):
        path = log if isinstance(log, Path) else accounts.write(tmp_path / "log.csv", log)
        (tmp_path / "series.csv").unlink(missing_ok=True)
        done = hanse("recurring", path, *COLUMNS, "--series", tmp_path / "series.csv", *flags)
        return [row["series"] for row in table(done.stdout)], table((tmp_path / "series.csv").read_text())

    return run


def monthly(months, day=10, amount=-30.0):
    return [Row(1, in_month(month, day), amount) for month in months]


def test_generated_series_of_every_period_are_found_with_precision_and_recall_of_98_percent(recurring):
    rows = accounts.generate(200)
    numbers, series = recurring(rows)
    found = [
        (row.period, series[int(number) - 1]["period"]) for row, number in zip(rows, numbers, strict=True) if number
    ]
    right = [period for period, reported in found if period == reported]
    assert set(right) == set(accounts.PERIODS)
    assert len(right) >= 0.98 * len(found)
    assert len(right) >= 0.98 * sum(row.period != "" for row in rows)


def test_one_series_survives_a_miss_a_weekend_a_new_price_and_a_stray(recurring):
    rows = monthly([0, 1, 2, 4, 5, 6]) + monthly(range(7, 11), amount=-34.5)
    rows = [row._replace(date=row.date + timedelta({5: 2, 6: 1}.get(row.date.weekday(), 0))) for row in rows]
    numbers, (series,) = recurring([*rows, Row(1, date(2019, 5, 23), -30.0)])
    assert numbers == ["1"] * 10 + [""]
    assert (series["period"], series["usual_amount"], series["last_date"]) == ("monthly", "-34.5", "2019-11-11")
    assert (series["next_date"], series["stopped"]) == ("2019-12-10", "false")


def test_a_series_at_the_months_end_stays_there_and_an_overdue_one_has_stopped(recurring):
    _, series = recurring(monthly(range(14), day=31) + monthly(range(8), amount=-700.0))
    assert [(one["next_date"], one["stopped"]) for one in series] == [("", "true"), ("2020-03-31", "false")]


def test_only_auto_rejects_a_shared_day_of_the_month_without_a_rhythm(recurring):
    rows = monthly([0, 1, 2, 3, 8, 13, 15, 22, 23, 29, 35])
    assert [len(recurring(rows, "--method", method)[1]) for method in ("auto", "rules", "dbscan")] == [0, 1, 1]


def test_the_rules_need_six_payments_within_one_percent_and_three_days(recurring):
    def count(rows):
        return sum(number != "" for number in recurring(rows, "--method", "rules")[0])

    assert count(monthly(range(5))) == 0
    assert count(monthly(range(5)) + monthly([5], day=13, amount=-30.3)) == 6
    assert count(monthly(range(5)) + monthly([5], amount=-30.4)) == 0
    assert count(monthly(range(5)) + monthly([5], day=19)) == 0
    assert count([Row(1, in_month(month + 1, 1) - timedelta(1 + 3 * (month == 1)), 5.0) for month in range(6)]) == 6


@pytest.mark.parametrize("method", ["auto", "rules", "dbscan"])
def test_credits_and_debits_are_apart_and_zeros_are_in_no_series(recurring, tmp_path, method):
    rows = monthly(range(9)) + monthly(range(9), amount=30.0) + monthly(range(9), amount=0.0)
    expected = ["1"] * 9 + ["2"] * 9 + [""] * 9
    assert recurring(rows, "--method", method)[0] == expected
    lines = [f"1,{row.date},{abs(row.amount)},{'out' if row.amount < 0 else 'in'}" for row in rows]
    path = save(tmp_path / "unsigned.csv", ["account,date,amount,way", *lines])
    assert recurring(path, "--method", method, "--direction", "way")[0] == expected


def test_amounts_that_vary_widely_leave_no_scraps_of_a_series(recurring):
    draw = random.Random(1)
    rows = [Row(1, in_month(month, 15), -round(draw.uniform(70, 110), 2)) for month in range(48)]
    assert recurring(rows)[0] == [""] * 48


def test_a_counterparty_holds_a_bill_together_whatever_its_amounts(recurring, tmp_path):
    bills = [f"1,{in_month(month, 4)},{20 * 1.7 ** (month * 5 % 9):.2f},Gas Co" for month in range(9)]
    shops = [f"1,{in_month(month, 20)},50,shop {month}" for month in range(9)]
    path = save(tmp_path / "log.csv", ["account,date,amount,payee", *bills, *shops])
    assert recurring(path)[0] == ["1"] * 9 + [""] * 9


@pytest.mark.parametrize("form", ["%y%m%d", "%Y%m%d", "%d/%m/%Y", "%d.%m.%Y", "%Y-%m-%dT23:30:00-08:00"])
def test_order_of_rows_and_notation_change_nothing(recurring, tmp_path, form):
    rows = accounts.generate(5)
    _, expected = recurring(rows)
    random.Random(1).shuffle(rows)
    lines = [f"{row.account};{row.date:{form}};{str(row.amount).replace('.', ',')}" for row in rows]
    assert recurring(save(tmp_path / "saved.csv", ["account;date;amount", *lines]))[1] == expected


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%d%m%y"])
def test_dates_that_could_be_read_either_way_name_the_setting(hanse, recurring, tmp_path, form):
    rows = monthly(range(12), day=2) + (monthly(range(12), day=25, amount=9.0) if "/" not in form else [])
    path = save(tmp_path / "saved.csv", ["account,date,amount", *(f"1,{row.date:{form}},{row.amount}" for row in rows)])
    assert "--date-order" in hanse.refusal("recurring", path, *COLUMNS)
    assert recurring(path, "--date-order", "dmy") == recurring(rows)


def test_a_profile_counts_what_its_filters_keep(hanse, tmp_path):
    rows = accounts.generate(30)
    path = accounts.write(tmp_path / "log.csv", rows)
    filters = ["--only", "3,4,5", "--year", "2020,2021", "--min-amount", 20, "--max-amount", 500]
    profile = json.loads(hanse("profile", path, *COLUMNS, *filters, "--json").stdout)
    kept = [r for r in rows if r.account in (3, 4, 5) and r.date.year in (2020, 2021) and 20 <= abs(r.amount) <= 500]
    months = Counter((row.account, f"{row.date:%Y-%m}") for row in kept)
    assert (profile["customers"], profile["transactions"]) == (3, len(kept))
    assert profile["active_accounts"] == Counter(month for _, month in months)
    assert profile["quartiles"] == pytest.approx(
        statistics.quantiles([abs(r.amount) for r in kept], method="inclusive")
    )
    by_count = Counter(months.values())
    assert profile["transactions_per_customer_month"]["counts"][:12] == [by_count[count] for count in range(12)]
    assert "no account" in hanse.refusal("profile", path, *COLUMNS, "--only", "99")


def test_the_report_names_unusual_accounts_as_text_and_only_its_owner_reads_it(hanse, tmp_path):
    rows = accounts.generate(30) + [Row("<b>x", date(2021, 3, 1 + n % 28), 5.0 + n) for n in range(900)]
    command = [
        "profile",
        accounts.write(tmp_path / "log.csv", rows),
        *COLUMNS,
        "--show",
        "7",
        "--out",
        tmp_path / "out",
    ]
    assert '"<b>x": 900 transactions in 2021-03' in hanse(*command).stdout
    report = tmp_path / "out/report.html"
    assert "&lt;b&gt;x" in report.read_text() and "<b>x" not in report.read_text()
    assert report.read_text().count("<canvas role") == 5
    assert report.stat().st_mode & 0o077 == 0
    assert "exists" in hanse.refusal(*command)


def takeovers(seed, customers):
    """Customers whose usual amounts differ widely, and whose frauds are five times their own usual."""
    draw = random.Random(seed)
    lines = []
    for customer in range(customers):
        usual = draw.lognormvariate(3, 1.5)
        for _ in range(20):
            fraud = draw.random() < 0.05
            amount = usual * draw.uniform(0.7, 1.3) * (5 if fraud else 1)
            day = date(2023, 1, 1) + timedelta(draw.randrange(120))
            lines.append(
                f"{seed}{customer},{day} {draw.randrange(24):02}:{draw.randrange(60):02},{amount:.2f},{fraud:d}"
            )
    return ["account,date,amount,fraud", *lines]


def test_features_find_what_the_amount_cannot_and_scoring_computes_them_too(hanse, tmp_path):
    path = save(tmp_path / "log.csv", takeovers("a", 1500))
    header, *lines = takeovers("b", 800)
    test = save(tmp_path / "test.csv", [header, *lines])
    precision = {}
    for name, flags in {"plain": [], "features": ["--behaviour"]}.items():
        once = ["--epsilon", 50, "--repeats", 1, "--seed", 1, "--test", test]
        hanse("simulate", path, *ROLES, *flags, *once, "--out", tmp_path / name)
        (run,) = json.loads((tmp_path / name / "results.json").read_text())["runs"]
        precision[name] = run["metrics"]["average_precision"]
    assert precision["features"] > 3 * precision["plain"]

    model = tmp_path / "features" / run["model"]
    scores = [float(row["score"]) for row in table(hanse("score", model, test).stdout)]
    ranked = [line[-1] == "1" for _, line in sorted(zip(scores, lines, strict=True), reverse=True)]
    ranks = [rank for rank, fraud in enumerate(ranked, 1) if fraud]
    assert statistics.mean(n / rank for n, rank in enumerate(ranks, 1)) == pytest.approx(
        precision["features"], abs=1e-3
    )
    assert f"{precision['features']:.3f}" in hanse("evaluate", model, test).stdout


def test_features_are_written_in_the_files_order_under_a_banks_own_names(hanse, tmp_path):
    lines = ["a,240103,30,0", "b,240102,7,1", "a,240101,10,0"]
    schema = tmp_path / "schema.toml"
    hanse(
        "schema",
        save(tmp_path / "a.csv", ["account,date,amount,fraud", *lines]),
        *ROLES,
        "--behaviour",
        "--out",
        schema,
    )
    mapping = save(tmp_path / "mapping.toml", ["[columns]", 'account = "Konto"', 'amount = "Betrag"'])
    path = save(tmp_path / "b.csv", ["Konto,date,Betrag,x", *lines])
    rows = table(hanse("features", schema, path, "--mapping", mapping, "--keep", "Konto").stdout)
    found = [(row["Konto"], row["mean_7d"], row["seconds_since_last"]) for row in rows]
    assert found == [("a", "20", "172800"), ("b", "7", "NA"), ("a", "10", "NA")]


def test_a_feature_of_other_rows_needs_customers_and_one_of_other_customers_is_never_private(hanse, pilot, tmp_path):
    path = save(tmp_path / "log.csv", takeovers("a", 50))
    assert "--customer" in hanse.refusal("schema", path, "--label", "fraud", "--time", "date", "--behaviour")
    features = save(tmp_path / "features.toml", ["[[feature]]", 'name = "crowd"', 'kind = "count"', 'by = "date"'])
    flags = [path, *ROLES, "--features", features]
    assert "'crowd' reads other customers' rows" in hanse.refusal("simulate", *flags, "--out", tmp_path / "out")
    (tmp_path / "schema.toml").write_text(hanse("schema", *flags).stdout)
    bank = pilot.bank("north")
    (bank.folder / "data.csv").write_text(path.read_text())
    assert "'crowd' reads other customers' rows" in bank.refusal("participant", "run")


@pytest.mark.parametrize("roles", [[*ROLES, "--behaviour"], ["--label", "fraud", "--time", "date"]])
def test_a_profile_job_gives_the_pooled_distributions_for_its_epsilon(hanse, pilot, tmp_path, roles):
    logs = {name: takeovers(name, 1000) for name in BANKS}
    pooled = save(tmp_path / "all.csv", logs["east"] + logs["north"][1:] + logs["south"][1:])
    (tmp_path / "schema.toml").write_text(hanse("schema", pooled, *roles).stdout)
    for name in BANKS:
        save(pilot.bank(name).folder / "data.csv", logs[name])
    banks = pilot.start()
    assert "one run" in pilot.analyst.refusal("job", "plan", pilot.job_file(profile=True, epsilon=[1, 2]))
    job = pilot.analyst("job", "submit", pilot.job_file(profile=True, epsilon=8), "--out", tmp_path / "out")
    pilot.settle(job.stdout.split()[0])
    noised = json.loads((tmp_path / "out/results.json").read_text())
    exact = json.loads(hanse("profile", pooled, *COLUMNS, "--json").stdout)
    assert noised["transactions"] != exact["transactions"]
    assert noised["transactions"] == pytest.approx(exact["transactions"], rel=0.05)
    assert noised["quartiles"] == pytest.approx(exact["quartiles"], rel=0.2)
    if "--customer" in roles:
        assert noised["customers"] == pytest.approx(exact["customers"], rel=0.05)
        for month, active in exact["active_accounts"].items():
            assert noised["active_accounts"][month] == pytest.approx(active, rel=0.05)
        counts = [profile["transactions_per_customer_month"]["counts"] for profile in (noised, exact)]
        assert counts[0] == pytest.approx(counts[1], abs=150)
    else:
        assert sum(noised["transactions_by_month"].values()) == pytest.approx(exact["transactions"], rel=0.05)
    for bank in banks:
        assert "8 spent" in bank("participant", "status").stdout
        pilot.verify(bank)
