"""`python -m hanse.spark`, as docs/spark.md gives it."""

import os
import shutil
import subprocess
import sys

from pages import displayed
from wire import PATIENCE

ONE_PROCESS = "--master local[1] --conf spark.driver.host=127.0.0.1 --conf spark.ui.enabled=false pyspark-shell"


def test_the_pages_commands_check_a_bank_and_run_it_until_it_is_stopped(pilot):
    check, run = ([sys.executable, *line.split()[1:]] for line in displayed("spark") if line.startswith("python -m"))
    pilot.start_coordinator()
    bank = pilot.bank("north", {"spark.trusted_network": True})
    shutil.copy(bank.config, bank.folder / "participant.toml")
    spark = {"PYSPARK_SUBMIT_ARGS": ONE_PROCESS, "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    options = {"cwd": bank.folder, "env": os.environ | spark}
    assert "ok     data" in subprocess.check_output(check, text=True, timeout=300, **options)
    with subprocess.Popen(run, **options) as daemon:
        try:
            pilot.coordinator.logs("bank joined", bank.name)
        finally:
            daemon.terminate()
        assert daemon.wait(PATIENCE) == 0
