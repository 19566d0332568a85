"""A Spark cluster from the pyspark package: two executor processes on loopback, encrypted, without a UI."""

import os
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

import hanse

LOG_SETTINGS = """rootLogger.level = info
rootLogger.appenderRef.file.ref = file
appender.file.type = File
appender.file.name = file
appender.file.fileName = {folder}/spark.log
appender.file.layout.type = PatternLayout
appender.file.layout.pattern = %d %p %c{{1}}: %m%n%ex
"""


@contextmanager
def local_cluster(folder: Path, quick_start: bool = True) -> Iterator[SparkSession]:
    """All that Spark writes, its logs and the events that its UI would show included, goes under `folder`."""
    for name in "home/conf", "events":
        (folder / name).mkdir(parents=True)
    for name in "bin", "jars", "python":
        (folder / "home" / name).symlink_to(Path(pyspark.__file__).parent / name)
    (folder / "home/conf/log4j2.properties").write_text(LOG_SETTINGS.format(folder=folder))
    os.environ.update(
        SPARK_HOME=str(folder / "home"),
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_DIRS=str(folder / "blocks"),
        PYSPARK_PYTHON=sys.executable,
    )
    java = "-XX:+UseSerialGC" + (" -XX:TieredStopAtLevel=1" if quick_start else "")
    settings: dict[str, str | int | float | bool | None] = {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.authenticate": True,
        "spark.authenticate.secret": secrets.token_hex(),
        "spark.network.crypto.enabled": True,
        "spark.eventLog.enabled": True,
        "spark.eventLog.compress": False,
        "spark.eventLog.dir": str(folder / "events"),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": 4,
        "spark.driver.extraJavaOptions": java,
        "spark.executor.extraJavaOptions": java,
        "spark.executorEnv.PYTHONPATH": str(Path(hanse.__file__).absolute().parent.parent),
    }
    session = SparkSession.builder.config(map=settings).getOrCreate()
    try:
        await_executors(session)
        yield session
    finally:
        session.stop()


def await_executors(session: SparkSession) -> None:
    deadline = time.monotonic() + 300
    while (
        session.sparkContext.defaultParallelism < 2 or len(session.sparkContext.statusTracker().getExecutorInfos()) < 3
    ):
        assert time.monotonic() < deadline, "the executors did not start"
        time.sleep(0.05)


def descendants(pid: int) -> list[int]:
    children = [int(word) for task in Path(f"/proc/{pid}/task").glob("*/children") for word in _words(task)]
    return [each for child in children for each in [child, *descendants(child)]]


def executors() -> list[int]:
    """The ids of the executors that this process started."""
    return [
        pid
        for pid in descendants(os.getpid())
        if any("CoarseGrainedExecutorBackend" in word for word in _words(Path(f"/proc/{pid}/cmdline")))
    ]


def varied_batch(schema: Path, kinds: str = "moments gradient histogram local_fit") -> list[bytes]:
    """Queries for this schema, from the test program beside the built `hanse`."""
    program = Path(os.environ.get("HANSE", Path(__file__).parents[2] / "build/hanse")).parent / "tests/queries"
    lines = subprocess.run([program, schema], capture_output=True, text=True, check=True).stdout.splitlines()
    return [bytes.fromhex(query) for kind, query in map(str.split, lines) if kind in kinds.split()]


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except (FileNotFoundError, ProcessLookupError):  # The thread or process has just ended.
        return []
