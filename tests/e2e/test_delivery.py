"""The example and the Debian package, as a user runs them."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def package(hanse, tmp_path_factory):
    """The .deb, and the root that it is unpacked in."""
    folder = tmp_path_factory.mktemp("package")
    run("cpack", "--config", hanse.path.parent / "CPackConfig.cmake", "-B", folder)
    (deb,) = folder.glob("hanse_*.deb")
    run("dpkg-deb", "--extract", deb, folder / "root")
    return deb, folder / "root"


def test_the_example_goes_from_nothing_to_a_report_and_an_auditors_statements(hanse, tmp_path):
    folder = tmp_path / "a pilot"
    run(ROOT / "examples/three-banks/run", folder, env=os.environ | {"HANSE": str(hanse.path)})
    logs = list(folder.glob("*/ledger/audit.jsonl"))
    assert len(logs) == len(list(folder.glob("*/statement.html"))) == len(list(folder.glob("*/models/*/*.json"))) == 3
    report = (folder / "analyst/results/report.html").read_text()
    for log in logs:
        hanse("audit", "verify", log)
        assert log.parents[1].name in report
        assert '"event":"stopping"' in (log.parents[1] / "log.jsonl").read_text()


def test_the_package_runs_the_demo_and_the_example_outside_the_checkout(package, tmp_path):
    deb, root = package
    assert "libssl3" in run("dpkg-deb", "--field", deb, "Depends")
    elsewhere = {"cwd": tmp_path, "env": {"PATH": f"{root}/usr/bin:/usr/bin:/bin"}}
    run("hanse", "simulate", "--out", "demo", **elsewhere)
    run(root / "usr/share/hanse/examples/three-banks/run", "pilot", **elsewhere)
    assert (tmp_path / "demo/report.html").is_file() and (tmp_path / "pilot/analyst/results/report.html").is_file()
    assert len(list(root.glob("usr/lib/systemd/system/hanse-*.service"))) == 2
