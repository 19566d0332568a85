"""The example and the Debian package, as a user runs them."""

import csv
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from pilot import transactions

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
    assert f"libstdc++.so.6 => {root}/usr/" in run("ldd", root / "usr/bin/hanse")  # A server has no new compiler.
    elsewhere = {"cwd": tmp_path, "env": {"PATH": f"{root}/usr/bin:/usr/bin:/bin"}}
    run("hanse", "simulate", "--out", "demo", **elsewhere)
    run(root / "usr/share/hanse/examples/three-banks/run", "pilot", **elsewhere)
    assert (tmp_path / "demo/report.html").is_file() and (tmp_path / "pilot/analyst/results/report.html").is_file()
    assert len(list(root.glob("usr/lib/systemd/system/hanse-*.service"))) == 2


def commands(hanse, *path):
    """Each command's words and long flags, as --help shows them."""
    options, _, inner = hanse(*path, "--help").stdout.partition("Subcommands:")
    yield path, set(re.findall(r"--[\w-]+", " ".join(re.findall(r"^  (-\S+)", options, re.MULTILINE))))
    for name in re.findall(r"^  (\w\S*)", inner, re.MULTILINE):
        yield from commands(hanse, *path, name)


def completed_by_bash(root, *words):
    script = 'source "$0"; COMP_WORDS=(hanse "$@"); COMP_CWORD=$#; _hanse; echo "${COMPREPLY[@]}"'
    return set(run("bash", "-c", script, root / "usr/share/bash-completion/completions/hanse", *words).split())


def test_the_packages_manual_page_and_bash_completion_know_every_command_and_flag(hanse, package):
    root = package[1]
    shown = run("man", "--warnings", "-M", root / "usr/share/man", "hanse", env=os.environ | {"LC_ALL": "C.UTF-8"})
    assert "warning:" not in shown
    parts = re.split(r"^   hanse (.+)$", shown, flags=re.MULTILINE)
    entries = dict(zip(["", *parts[1::2]], parts[::2], strict=True))
    for path, flags in commands(hanse):
        assert completed_by_bash(root, *path, "--") == flags
        assert flags - {"--help"} <= set(re.findall(r"--[\w-]+", entries[" ".join(path)]))
        assert not path or path[-1] in completed_by_bash(root, *path[:-1], "")
    assert completed_by_bash(root, "score", "model.json", "--decimal", "=", "") == {"point", "comma"}
    assert completed_by_bash(root, "simulate", "--mechanism", "") == {"laplace", "gaussian"}
    assert completed_by_bash(root, "score", "") == set()  # Bash then offers files.


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("audit ver", "audit verify"),
        ("score m --reas", "score m --reasons"),
        ("score --decimal co", "score --decimal comma"),
        ("audit verify --authority con", "audit verify --authority consortium.crt"),
    ],
)
def test_zsh_completes_a_typed_line(package, tmp_path, typed, completed):
    (tmp_path / "consortium.crt").touch()
    (tmp_path / ".zshrc").write_text(
        f"fpath=({package[1]}/usr/share/zsh/vendor-completions $fpath); autoload compinit; compinit -uD\n"
        'hanse() { print -r -- "$*" >line; exit }\n'
    )
    script = 'zmodload zsh/zpty; zpty shell zsh -di; zpty -w shell "hanse $0\t"; zpty -r shell >/dev/null; cat line'
    assert (
        run("zsh", "-fc", script, typed, cwd=tmp_path, env=os.environ | {"ZDOTDIR": str(tmp_path)}) == completed + "\n"
    )


def test_the_cpp_example_builds_against_an_installed_prefix_and_flags_what_the_command_does(hanse, tmp_path):
    run("cmake", "--install", hanse.path.parent, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    run("cmake", "-S", prefix / "share/hanse/examples/cpp", "-B", tmp_path, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    assert str(ROOT) not in (tmp_path / "build.ninja").read_text()
    data, model = tmp_path / "data.csv", tmp_path / "model.json"
    data.write_text(transactions("example"))
    hanse("fit", data, "--label", "fraud", "--ignore", "id,time", "--out", tmp_path)
    rows = csv.DictReader(hanse("score", model, data, "--reasons").stdout.splitlines())
    threshold = json.loads(model.read_text())["threshold"]
    expected = [[str(k), row["reason_1"]] for k, row in enumerate(rows, 1) if float(row["score"]) >= threshold]
    assert (
        expected
        and [line.split("\t")[::2] for line in run(tmp_path / "flag_rows", model, data).splitlines()] == expected
    )
