"""Exact sums on a real cluster, against those of one machine."""

import base64
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from local_cluster import await_executors, executors, varied_batch
from pilot import eventually
from pyspark.sql import functions
from rows import HISTORY, payments, schema_file

from hanse import Error
from hanse.spark._native import Reading, Settings, Snapshot
from hanse.spark._pinned import Pinned

KEY = b"a fold key that no log may show"
COINS = 0x5EC2E7C0145A1100
SUMS = "moments gradient histogram"


def on_spark(frame, schema, **options):
    settings = Settings()
    for name, value in options.items():
        setattr(settings, name, value)
    return Snapshot.of_cluster(Reading(schema), Pinned(frame, Reading(schema), settings), KEY)


def sums_of(data, schema, batch):
    return Snapshot.of_table(Reading(schema), data, KEY).exact_sums(batch, COINS)


def frame_of(spark, rows, partitions=3):
    return spark.createDataFrame(pa.Table.from_pandas(rows)).coalesce(partitions)


@pytest.mark.parametrize(("roles", "features"), [({"id": "id"}, ""), ({"customer": "customer"}, HISTORY)])
def test_csv_parquet_a_data_frame_and_spark_give_the_same_exact_sums(spark, tmp_path, roles, features):
    schema, rows = schema_file(tmp_path, features, **roles), payments()
    rows.to_csv(tmp_path / "rows.csv", index=False)
    rows.to_parquet(tmp_path / "rows.parquet")
    batch = varied_batch(schema)
    expected = sums_of(tmp_path / "rows.csv", schema, batch)
    assert all(any(values) for values in expected)
    assert sums_of(tmp_path / "rows.parquet", schema, batch) == expected
    assert sums_of(rows, schema, batch) == expected
    frame = spark.read.parquet(str(tmp_path / "rows.parquet"))
    assert on_spark(frame, schema, partitions=3).exact_sums(batch, COINS) == expected


def test_a_customer_stays_whole_under_two_spellings_and_any_order_of_rows(spark, tmp_path):
    schema, rows = schema_file(tmp_path, HISTORY, customer="customer"), payments()
    batch = varied_batch(schema, SUMS)
    respelled = rows.assign(customer=rows.customer.astype(str) + (rows.id % 2).map({0: "", 1: ".0"}))
    snapshot = on_spark(frame_of(spark, respelled.sample(frac=1, random_state=1)), schema, partitions=4, order=["id"])
    assert snapshot.exact_sums(batch, COINS) == sums_of(rows, schema, batch)


def test_without_an_id_each_row_is_still_in_exactly_one_fold(spark, tmp_path):
    schema, rows = schema_file(tmp_path), payments()
    folds = varied_batch(schema)[:3]
    pooled = [sum(cell) for cell in zip(*sums_of(rows, schema, folds), strict=True)]
    sums = on_spark(frame_of(spark, rows), schema, partitions=2).exact_sums(folds, COINS)
    assert [sum(cell) for cell in zip(*sums, strict=True)] == pooled


def test_partitions_without_rows_answer_like_an_empty_file(spark, tmp_path):
    schema, rows = schema_file(tmp_path, id="id"), payments(10)
    batch = varied_batch(schema, SUMS)
    snapshot = on_spark(frame_of(spark, rows).where(functions.rand() > 2), schema)
    assert snapshot.exact_sums(batch, COINS) == sums_of(rows[:0], schema, batch)


@pytest.mark.parametrize(("cache_mb", "most_rounds"), [(1024, 80), (0, 5)])
def test_workers_keep_the_partitions_that_fit_and_spark_sends_the_others_again(
    spark, tmp_path, monkeypatch, cache_mb, most_rounds
):
    schema, rows = schema_file(tmp_path, id="id"), payments()
    batch = varied_batch(schema, SUMS)
    snapshot = on_spark(frame_of(spark, rows, 1), schema, cache_mb=cache_mb)
    expected = sums_of(rows, schema, batch)
    jobs, run_job = [], spark.sparkContext.runJob

    def noted(rdd, work, partitions):
        jobs.append(work.__name__)
        return run_job(rdd, work, partitions)

    def is_answered_from_memory():
        jobs.clear()
        assert snapshot.exact_sums(batch, COINS) == expected
        return jobs == ["from_memory"]

    monkeypatch.setattr(spark.sparkContext, "runJob", noted)
    assert any(is_answered_from_memory() for _ in range(most_rounds)) == (cache_mb > 0)


def test_bad_data_gets_the_readers_message_and_leaves_nothing_on_the_cluster(spark, tmp_path):
    schema, rows = schema_file(tmp_path, id="id"), payments(100)
    with pytest.raises(Error, match='no column "age"'):
        on_spark(frame_of(spark, rows.drop(columns="age")), schema)
    rows["age"] = ["unfit for a log" if row == 70 else "40" for row in rows.id]
    with pytest.raises(Error, match=r"partition \d.*age.*unfit for a log"):
        on_spark(frame_of(spark, rows), schema)
    eventually(lambda: not spark.sparkContext._jsc.getPersistentRDDs())


def test_killing_an_executor_in_mid_query_changes_nothing_and_changed_rows_are_never_summed(spark, tmp_path):
    schema, rows = schema_file(tmp_path, id="id"), payments()
    batch = varied_batch(schema, SUMS)
    (tmp_path / "kept").mkdir()
    for part in range(2):
        rows[part::2].to_csv(tmp_path / f"kept/{part}.csv", index=False)
    shutil.copytree(tmp_path / "kept", tmp_path / "edited")
    kept, edited = (on_spark(spark.read.csv(str(tmp_path / name), header=True), schema) for name in ["kept", "edited"])
    for part in (tmp_path / "edited").iterdir():
        part.write_text(part.read_text().replace(",0\n", ",1\n", 1))
    expected = sums_of(rows, schema, batch)
    assert edited.exact_sums(batch, COINS) == expected  # The snapshot outlives the edit.

    # Stopped, the executor takes its task and cannot finish it, so the kill surely comes in mid-query.
    victim, _ = executors()
    tracker = spark.sparkContext.statusTracker()
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
    os.kill(victim, signal.SIGSTOP)
    with ThreadPoolExecutor() as threads:
        try:
            sums = threads.submit(kept.exact_sums, batch, COINS)
            (stage,) = eventually(tracker.getActiveStageIds)
            eventually(lambda: tracker.getStageInfo(stage).numCompletedTasks == 1)
            assert not sums.done()
        finally:
            os.kill(victim, signal.SIGKILL)
        assert sums.result() == expected
    assert tracker.getStageInfo(stage).numFailedTasks == 1
    with pytest.raises(Error, match="its rows have changed since the snapshot"):
        edited.exact_sums(batch, COINS)
    await_executors(spark)


def test_keys_and_cells_reach_neither_sparks_logs_nor_the_events_of_its_ui(spark, spark_folder, tmp_path, caplog):
    schema = schema_file(tmp_path, id="id")
    with caplog.at_level("DEBUG"):
        on_spark(frame_of(spark, payments(100)), schema).exact_sums(varied_batch(schema)[:1], COINS)
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
    files = [
        spark_folder / "spark.log",
        *spark_folder.glob("events/**/events*"),
        *spark_folder.glob("home/work/*/*/std*"),
    ]
    written = b"".join(file.read_bytes() for file in files) + caplog.text.encode()
    assert b"Finished task" in written and b"SparkListenerTaskEnd" in written
    for secret in KEY, COINS.to_bytes(8, "little"), str(COINS).encode(), b"unfit for a log":
        in_base64 = [base64.b64encode(secret[shift:])[:-4] for shift in range(3) if len(secret) > 12]
        assert not any(form in written for form in [secret, secret.hex().encode(), *in_base64])
