"""Nothing is lost: what each command leaves after a second run, a full disk or Ctrl-C, and who may read it."""

import fcntl
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from pilot import transactions

LOG = "data.csv --account channel --date time --amount amount"
DATA = "data.csv --label fraud --ignore id,time --seed 1"
# Each writes into the folder OUT. The pattern matches its files that hold a key, or anything exact from the rows.
COMMANDS = {
    "sample --out OUT": None,
    "schema data.csv --label fraud --out OUT/schema.toml": None,
    f"simulate {DATA} --epsilon 1 --repeats 1 --out OUT": "*",
    f"fit {DATA} --out OUT": "*",
    f"experiment sampling {DATA} --epsilon 1 --repeats 1 --banks 1 --out OUT": "*",
    f"experiment cascade {DATA} --repeats 1 --out OUT": "*",
    f"experiment self-training {DATA} --models lda --out OUT": "*",
    f"recurring {LOG} --series OUT/series.csv": "*",
    f"profile {LOG} --out OUT": "*",
    "export simulated/models/epsilon-1-repeat-0.json --onnx OUT/model.onnx": "*",
    "card simulated/models/epsilon-1-repeat-0.json --out OUT/card.html": "*",
    "certs create --out OUT": "*.key",
    "certs request north --out OUT": "*.key",
    "audit report audit.jsonl --out OUT/statement.html": None,
    "audit attack --trials 100 --seed 1 --out OUT/attack.html": None,
}
PRINTERS = [
    "schema data.csv --label fraud",
    "score model/model.json data.csv",
    "evaluate model/model.json data.csv --json",
    f"recurring {LOG}",
    f"profile {LOG} --json",
    "audit verify audit.jsonl",
]


def title(line):
    return " ".join(word for word in line.split()[:2] if word[0] != "-" and "." not in word)


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def interrupt_at_first_file(folder):
    """Run in the child. The kernel then sends it Ctrl-C's signal at the moment it creates anything in the folder."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A background job inherits SIG_IGN.
    watch = os.open(folder, os.O_RDONLY)
    os.set_inheritable(watch, True)
    fcntl.fcntl(watch, fcntl.F_SETSIG, signal.SIGINT)
    fcntl.fcntl(watch, fcntl.F_NOTIFY, fcntl.DN_CREATE)


@pytest.fixture(scope="module")
def inputs(hanse, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "data.csv").write_text(transactions("rows", 600))
    (folder / "audit.jsonl").symlink_to(Path(__file__).resolve().parent.parent / "fuzz/seeds/log/audit.jsonl")
    hanse("fit", *DATA.split(), "--out", "model", cwd=folder)
    hanse("simulate", *DATA.split(), "--epsilon", 1, "--repeats", 1, "--out", "simulated", cwd=folder)
    return folder


class Command:
    """One command, and the folder of a run that nothing disturbed, under a umask that hides nothing."""

    def __init__(self, hanse, inputs, line, whole):
        self.hanse, self.inputs, self.line, self.whole = hanse, inputs, line, whole
        self(whole, umask=0)

    def __call__(self, out, **options):
        return self.hanse(*(word.replace("OUT", str(out)) for word in self.line.split()), cwd=self.inputs, **options)


@pytest.fixture(scope="module", params=COMMANDS, ids=title)
def command(request, hanse, inputs, tmp_path_factory):
    return Command(hanse, inputs, request.param, tmp_path_factory.mktemp("whole"))


def test_keys_and_what_comes_from_the_rows_are_for_their_owner_only(command):
    pattern = COMMANDS[command.line]
    modes = {path: path.stat().st_mode & 0o777 for path in command.whole.rglob(pattern or "*") if path.is_file()}
    assert set(modes.values()) == {0o600 if pattern else 0o666}, modes


def test_any_earlier_file_is_kept_and_gets_no_new_neighbours(command, tmp_path):
    for number, entry in enumerate(command.whole.iterdir()):
        out = tmp_path / str(number)
        out.mkdir()
        (out / entry.name).write_text("earlier")
        assert entry.name in command(out, status=1).stderr
        assert files_in(out) == {Path(entry.name): b"earlier"}


def test_a_full_disk_leaves_no_part_of_a_result(command, tmp_path):
    room = max(map(len, files_in(command.whole).values())) * 9 // 10
    full = command(tmp_path, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert "too large" in full.stderr
    assert not files_in(tmp_path)


def test_ctrl_c_leaves_the_whole_result_or_nothing(command, tmp_path):
    watched = {"preexec_fn": lambda: interrupt_at_first_file(tmp_path), "close_fds": False}
    # The run ends only when its pipes close, so no process of its own is left either.
    command(tmp_path, status=-signal.SIGINT, env=os.environ | {"TMPDIR": str(tmp_path)}, **watched)
    assert not any(tmp_path.iterdir()) or files_in(tmp_path).keys() == files_in(command.whole).keys()


@pytest.mark.parametrize("line", PRINTERS, ids=title)
def test_output_that_cannot_be_written_is_a_failure(hanse, inputs, line):
    with open("/dev/full", "w") as full:
        done = subprocess.run(hanse.command(*line.split()), stdout=full, stderr=subprocess.PIPE, cwd=inputs)
    assert done.returncode == 1 and b"cannot write" in done.stderr


def test_a_pilots_keys_are_private_its_daemons_stop_cleanly_and_a_fetched_report_is_whole(pilot, tmp_path):
    banks = pilot.start()
    job = pilot.submit(epsilon=1)
    pilot.finish(job)
    fetch = Command(pilot.hanse, tmp_path, f"job report {job} --config ada/settings.toml --out OUT", tmp_path / "whole")
    assert "not empty" in fetch(fetch.whole, status=1).stderr
    for check in (test_a_full_disk_leaves_no_part_of_a_result, test_ctrl_c_leaves_the_whole_result_or_nothing):
        (tmp_path / check.__name__).mkdir()
        check(fetch, tmp_path / check.__name__)
    pilot.submit(epsilon=1, repeats=5)
    for member in [*banks, pilot.coordinator]:
        member.stop()
    assert list(tmp_path.rglob("*.part")) == []
    keys = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.rglob("*.key")}
    assert {"ledger.key", "authority.key", "north.key"} <= keys.keys() and set(keys.values()) == {0o600}
    for bank in banks:
        pilot.verify(bank)
