"""Transaction logs and a consortium's jobs, from Python."""

import io
import json

import pandas as pd
import polars as pl
import pytest

import hanse

COLUMNS = {"account": "account", "date": "date", "amount": "amount"}
FLAGS = ["--account", "account", "--date", "date", "--amount", "amount"]


@pytest.fixture(scope="module")
def log():
    """Two accounts each pay rent for a year, and shop three times."""
    rent = [(day, -800.0) for day in pd.date_range("2023-01-01", periods=12, freq="MS")]
    shopping = [(pd.Timestamp(day), -7.0 * n) for n, day in enumerate(["2023-02-11", "2023-02-17", "2023-09-23"], 1)]
    return pd.DataFrame([(name, *row) for name in ("007", "=b") for row in rent + shopping], columns=list(COLUMNS))


def test_rent_is_found_and_its_next_date_told(log, command, tmp_path):
    rows, series = hanse.recurring(pl.from_pandas(log), **COLUMNS, keep="amount")
    assert rows["series"].notna().equals(rows["amount"] == -800)
    assert series[["account", "period", "payments"]].values.tolist() == [["007", "monthly", 12], ["=b", "monthly", 12]]
    assert (series["next_date"] == pd.Timestamp("2024-01-01")).all()
    log.to_csv(tmp_path / "log.csv", index=False)
    written = pd.read_csv(io.StringIO(command("recurring", tmp_path / "log.csv", *FLAGS).stdout), dtype="Int64")
    assert rows["series"].equals(written["series"])


def test_a_log_without_series_gives_an_empty_table(log):
    rows, series = hanse.recurring(log.tail(3), **COLUMNS)
    assert rows["series"].isna().all() and series.empty


def test_a_profile_is_that_of_the_command(log, command, tmp_path):
    log.to_csv(tmp_path / "log.csv", index=False)
    profile = hanse.profile(log, **COLUMNS, min_amount=10, year=2023)
    printed = command("profile", tmp_path / "log.csv", *FLAGS, "--min-amount", 10, "--year", 2023, "--json").stdout
    assert profile.record == json.loads(printed)
    assert profile.active_accounts["accounts"].tolist() == [2] * 12
    assert profile.amounts.query("low <= 800 < high")["transactions"].tolist() == [24]
    assert profile.unusual.empty
    assert profile.save(tmp_path / "out").read_text() == profile.report


def test_a_job_is_planned_submitted_and_fetched(pilot):
    banks = pilot.start()
    analyst = hanse.Analyst(pilot.analyst.config)
    assert analyst.plan(epsilon=2)[["cost", "left"]].values.tolist() == [[2, 10]] * 3
    job = analyst.submit(pilot.job_file(epsilon=1, description="From a notebook"), epsilon=2)
    model = job.results().model()
    assert (model.origin, model.guarantee["epsilon"]) == ("federation", 2)
    assert analyst.jobs().loc[job.id, ["state", "description"]].tolist() == ["finished", "From a notebook"]
    pilot.settle(job.id)
    receipts = pilot.coordinator.folder / "state/banks" / banks[0].name / "receipts.jsonl"
    audit = hanse.verify_audit(
        banks[0].folder / "ledger", authority=pilot.authority / "authority.crt", receipts=receipts
    )
    assert 1.5 < audit.spent <= 2
    with pytest.raises(hanse.Error, match="job refused"):
        analyst.submit(epsilon=9).results()


def test_a_waiting_job_can_be_cancelled(pilot):
    pilot.start({"policy.approval": True})
    job = hanse.Analyst(pilot.analyst.config).submit(epsilon=1)
    job.cancel()
    with pytest.raises(hanse.Error, match="job cancelled"):
        job.results()
    assert job.status()["state"] == "cancelled"
