"""A bank on Spark in real jobs, beside ordinary daemons."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from local_cluster import varied_batch
from pilot import eventually
from pyspark import SparkConf
from rows import HISTORY, payments, schema_file

from hanse import Error
from hanse.spark import check_participant, run_participant
from hanse.spark._native import Reading, Snapshot
from hanse.spark._participant import _Driver, require_encryption


@contextmanager
def running(bank, spark):
    stop = threading.Event()
    with ThreadPoolExecutor() as threads:
        daemon = threads.submit(run_participant, bank.config, spark, stop)
        try:
            yield
        finally:
            stop.set()
            daemon.result()


def data_finding(bank, spark):
    return check_participant(bank.config, spark)[-1]


def test_jobs_with_a_spark_bank_beside_ordinary_daemons_finish_and_its_log_verifies(pilot, spark):
    pilot.start_coordinator()
    east, north = pilot.bank("east"), pilot.bank("north")
    south = pilot.bank("south", {"policy.queries": ["moments", "gradient", "histogram", "local_fit"]})
    east.start()
    north.start()
    with running(south, spark):
        for bank in east, north, south:
            pilot.coordinator.logs("bank joined", bank.name)
        for share in "gradients", "coefficients":
            out = pilot.root / share
            job = pilot.submit(epsilon=4, share=share)
            pilot.finish(job)
            pilot.settle(job)
            pilot.analyst("job", "report", job, "--out", out)
            (run,) = json.loads((out / "results.json").read_text())["runs"]
            assert run["metrics"]["average_precision"] > 0.4  # Guessing scores 0.1.
    assert len(south.entries("answer")) == len(east.entries("answer")) > 0
    pilot.verify(south)


def test_a_bank_follows_a_table_and_a_restart_on_other_partitions_is_no_refresh(pilot, spark):
    pilot.start_coordinator()
    bank = pilot.bank("south", {"data.file": None, "spark.table": "payments", "data.refresh": 0.1})
    assert "python -m hanse.spark" in bank.refusal("participant", "run")
    rows = spark.read.csv(str(bank.folder / "data.csv"), header=True)
    rows.write.saveAsTable("payments")
    with running(bank, spark):
        pilot.coordinator.logs("bank joined")
        rows.limit(5).write.insertInto("payments")
        eventually(lambda: len(bank.entries("data")) == 2)
    bank.configure({"spark.partitions": 3})
    with running(bank, spark):
        pilot.coordinator.logs("bank joined", times=2)
    assert len(bank.entries("data")) == 2


def test_spark_reads_a_banks_own_kind_of_csv_from_the_same_settings(pilot, spark):
    settings = {"data.file": "my [export]", "data.columns.amount": "Betrag.EUR", "data.fraud": ["ja"]}
    bank = pilot.bank("south", settings | {"data.genuine": ["nein"], "data.until": "2020-06-30"})
    header = "\ufeffID;Time;Betrag.EUR;;fraud\r\n"
    for channel, lines in {
        "web": '1;13.01.2020;1.234,50;"two\r\nlines; ""quoted""";ja\r\n2;01.07.2020;3,00;;nein\r\n',
        "shop": "3;07.02.2020;1.234;;nein\r\n4;02.03.2020;;;ja\r\n",
    }.items():
        (folder := bank.folder / f"my [export]/channel={channel}").mkdir(parents=True)
        (folder / "part.csv").write_text(header + lines, newline="")
    assert data_finding(bank, spark).text.startswith("3 rows are in use\n2 are frauds")
    (folder / "part.csv").write_text(header + "3;07.02.2020;1;5;;nein\r\n")
    assert not data_finding(bank, spark).passed
    (folder / "part.csv").write_text("Betrag.EUR;Time;ID;;fraud\n3;07.02.2020;1;;nein\n")
    assert "differs from the first part" in data_finding(bank, spark).text


def test_a_folder_of_parquet_parts_keeps_its_keys_its_zone_and_its_order_on_spark(pilot, spark):
    schema = schema_file(pilot.root, HISTORY, customer="customer")
    schema.write_text(schema.read_text().replace('"web", "shop"', '"007", "08"'))
    bank, rows = pilot.bank("south", {"data.file": "parts"}), payments()
    rows = rows.assign(time=rows.time.dt.tz_localize("Asia/Tokyo"), channel=["007"] * 500 + ["08"] * 2500)
    rows.to_parquet(bank.folder / "parts", partition_cols=["channel"])
    driver, pinned = _Driver(bank.config, spark), []
    driver.bank.check(driver.stamp, lambda *arguments: pinned.append(driver.pin(*arguments)) or pinned[0])
    batch = varied_batch(schema, "moments histogram")
    expected = Snapshot.of_table(Reading(schema), bank.folder / "parts", b"key").exact_sums(batch, 1)
    assert Snapshot.of_cluster(Reading(schema), pinned[0], b"key").exact_sums(batch, 1) == expected


def test_a_bank_whose_lost_rows_have_changed_releases_nothing_and_takes_a_new_snapshot(pilot, spark):
    pilot.start_coordinator()
    bank = pilot.bank("south", {"data.file": None, "spark.table": "view", "spark.cache_mb": 0, "data.refresh": 0.1})
    data = bank.folder / "data.csv"
    spark.read.csv(str(data), header=True).createOrReplaceTempView("view")
    with running(bank, spark):
        pilot.coordinator.logs("bank joined")
        data.write_text(data.read_text().replace(",0\n", ",1\n", 1))
        for held in spark.sparkContext._jsc.getPersistentRDDs().values():
            held.unpersist(True)
        job = pilot.submit(epsilon=1, banks=["south"])
        eventually(lambda: len(bank.entries("data")) == 2)
        pilot.analyst("job", "cancel", job)
        assert not bank.entries("answer")
        pilot.finish(pilot.submit(epsilon=1, banks=["south"]))
    pilot.verify(bank)


def test_a_cluster_that_would_send_keys_in_the_clear_is_refused():
    conf = SparkConf(loadDefaults=False).setMaster("local[4]")
    require_encryption(conf)
    with pytest.raises(Error, match="in the clear"):
        require_encryption(conf.setMaster("yarn").set("spark.authenticate", "true"))
    require_encryption(conf.set("spark.network.crypto.enabled", "true"))
