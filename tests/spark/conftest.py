"""One real Spark cluster on this machine's loopback, with two executor processes, for all the tests here."""

import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parent.parent
sys.path += [str(TESTS / "e2e"), str(TESTS / "support")]

from local_cluster import local_cluster  # noqa: E402
from pilot import Pilot  # noqa: E402


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "ignore:PySpark does not yet fully support pandas:FutureWarning")


@pytest.fixture(scope="session")
def spark_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("spark")


@pytest.fixture(scope="session")
def spark(spark_folder):
    with local_cluster(spark_folder) as session:
        yield session


@pytest.fixture
def pilot(hanse, tmp_path):
    consortium = Pilot(hanse, tmp_path)
    yield consortium
    consortium.close()
