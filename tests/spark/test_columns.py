"""Features, scores and recurring payments on a real cluster, against the commands and calls of one machine."""

import io
import tomllib

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from rows import BY_TERMINAL, HISTORY, payments, schema_file

from hanse import Error, fit, recurring
from hanse import spark as on_spark

LOG = {"account": "account", "date": "date", "amount": "amount"}


def frame_of(spark, rows):
    return spark.createDataFrame(pa.Table.from_pandas(rows, preserve_index=False))


def by_id(frame):
    return frame.toArrow().sort_by("id").to_pandas()


def test_features_of_customers_and_terminals_are_those_of_the_command(spark, hanse, tmp_path):
    schema, rows = schema_file(tmp_path, HISTORY + BY_TERMINAL, customer="customer"), payments()
    rows.to_csv(tmp_path / "rows.csv", index=False)
    expected = pd.read_csv(io.StringIO(hanse("features", schema, tmp_path / "rows.csv").stdout), dtype=np.float32)
    found = by_id(on_spark.features(schema, frame_of(spark, rows), partitions=3))
    assert list(found) == [*rows, "payments", "unusual", "at_terminal"]
    pd.testing.assert_frame_equal(found[list(expected)], expected, check_exact=True)


@pytest.mark.parametrize("features", ["", HISTORY + BY_TERMINAL], ids=["plain", "history"])
def test_scores_are_those_of_one_machine_under_a_banks_own_names(spark, features):
    rows = payments()
    model = fit(rows, "fraud", customer="customer", time="time", id="id", **tomllib.loads(features))
    frame = frame_of(spark, rows.drop(columns="fraud").rename(columns={"amount": "Betrag", "terminal": "pos.id"}))
    mapping = {"columns": {"amount": "betrag", "terminal": "pos.id"}}
    found = by_id(on_spark.score(model, frame, mapping=mapping))
    assert list(found) == [*frame.columns, "score"]
    np.testing.assert_array_equal(found.score, model.score(rows).score)
    with pytest.raises(Error, match='no column "(terminal|amount)"'):
        on_spark.score(model, frame)
    with pytest.raises(Error, match="has a column 'score'"):
        on_spark.score(model, frame.withColumn("Score", frame.id), mapping=mapping)


def test_recurring_series_are_those_of_one_machine_and_stop_as_of_the_whole_logs_last_day(spark):
    months = pd.date_range("2022-01-05", periods=24, freq=pd.DateOffset(months=1))
    lines = [(f"A{account}", day, -rent) for account in range(5) for rent in (700 + account, 30) for day in months[:10]]
    lines += [("B", day, 2500) for day in months] + [("A0", months[3], -12.34)]
    rows = pd.DataFrame(lines, columns=list(LOG)).sample(frac=1, random_state=1).assign(id=range(len(lines)))
    marked, series = recurring(rows, **LOG)
    assert list(series.stopped) == [True] * 10 + [False]
    numbers = series.groupby("account").cumcount() + 1
    frame = frame_of(spark, rows)
    found = by_id(on_spark.recurring(frame, **LOG, partitions=4))
    assert list(found.series.fillna(0)) == list(marked.series.map(numbers).fillna(0))
    table = on_spark.recurring_series(frame, **LOG, partitions=4).toArrow()
    table = table.sort_by([("account", "ascending"), ("series", "ascending")]).to_pandas(date_as_object=False)
    expected = series.assign(series=numbers).reset_index(drop=True)[list(table)]
    pd.testing.assert_frame_equal(table, expected.astype(table.dtypes))
