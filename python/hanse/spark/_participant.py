"""A bank's daemon in a Spark driver. The gate, the ledger and the network are those of `hanse participant run`."""

import hashlib
import re
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor, wait
from typing import NamedTuple

from pyspark import SparkConf
from pyspark.sql import SparkSession

from hanse._core import Error
from hanse._tables import File
from hanse.spark import _native
from hanse.spark._files import PART, read_files
from hanse.spark._pinned import Pinned, on_spark


class Finding(NamedTuple):
    subject: str
    passed: bool
    text: str  # For the operator only: that of the data holds exact counts.


def run_participant(config: File, spark: SparkSession | None = None, stop: threading.Event | None = None) -> None:
    """Answers the coordinator's queries until `stop` is set or Ctrl-C is pressed. It logs to standard error."""
    driver = _Driver(config, spark)
    with ThreadPoolExecutor(1, "hanse-participant") as threads:
        daemon = threads.submit(driver.bank.run, driver.stamp, driver.pin)
        try:
            while not wait([daemon], 0.1).done and not (stop and stop.is_set()):
                pass
            if daemon.done():
                daemon.result()
        finally:
            driver.bank.stop()
            while not wait([daemon], 0.1).done:
                driver.spark.sparkContext.cancelJobsWithTag(driver.tag)


def check_participant(config: File, spark: SparkSession | None = None) -> list[Finding]:
    """Tries the certificate, the ledger, the connection and the data. It spends nothing."""
    driver = _Driver(config, spark)
    return [Finding(*finding) for finding in driver.bank.check(driver.stamp, driver.pin)]


class _Driver:
    def __init__(self, config: File, spark: SparkSession | None) -> None:
        self.bank = _native.Bank(config)
        # Spark would draw its progress bars among the lines of the log.
        quiet = SparkSession.builder.config("spark.ui.showConsoleProgress", False)
        self.spark = spark or quiet.appName("hanse participant").getOrCreate()
        self.tag = f"hanse-{uuid.uuid4().hex}"
        if not self.bank.settings.trusted_network:
            require_encryption(self.spark.sparkContext.getConf())

    def stamp(self) -> str:
        """Spark, Delta and their kin give the files of each write new names."""
        with on_spark(self.spark.sparkContext, self.tag):
            self.spark.catalog.refreshTable(self.bank.settings.table)
            files = self.spark.table(self.bank.settings.table).inputFiles()
        return hashlib.sha256("\n".join(sorted(files)).encode()).hexdigest()

    def pin(self, reading: _native.Reading, files: _native.StoredRows | None) -> Pinned:
        settings = self.bank.settings
        with on_spark(self.spark.sparkContext, self.tag):
            if files is None:
                frame = self.spark.table(settings.table)
            else:  # Spark reads the largest part first, and one machine reads them by name.
                frame = read_files(self.spark, files)
                settings.order = [*settings.order, PART]
        return Pinned(frame, reading, settings, self.tag)


def require_encryption(conf: SparkConf) -> None:
    """Keys and exact sums pass between the driver and the executors."""

    def on(setting: str) -> bool:
        return conf.get(setting, "false").strip().lower() == "true"

    one_process = re.fullmatch(r"local(\[.*\])?", conf.get("spark.master", ""))
    encrypted = on("spark.network.crypto.enabled") or on("spark.ssl.rpc.enabled")
    if not one_process and not (on("spark.authenticate") and encrypted):
        raise Error(
            "this Spark would send the bank's keys and exact sums in the clear: set spark.authenticate and "
            "spark.network.crypto.enabled, or set trusted_network = true under [spark] in the bank's settings"
        )
