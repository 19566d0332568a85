"""Every command that reads rows, on files as people save them and on files past a limit."""

import csv
import gzip
import json
import os
import random
import resource
import shutil
import subprocess

import pytest
from pilot import transactions

NAMES = ["account", "date", "amount", "memo", "fraud"]
LOG = ["--account", "account", "--date", "date", "--amount", "amount"]


def payments():
    draw = random.Random(1)
    rows = []
    for row in range(360):
        fraud = row % 30 > 20 and draw.random() < 0.6
        amount = 1200.5 + row % 30 if row % 30 < 15 else round(draw.lognormvariate(7 if fraud else 4, 1), 2)
        memo = draw.choice(["Köln", 'a "b", c', ""])
        rows.append([f"A{row % 30}", f"2023-{row // 30 + 1:02}-{row % 30 % 28 + 1:02}", amount, memo, int(fraud)])
    return rows


def save(path, *, names=NAMES, change=lambda row: row, above="", encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as file:
        file.write(above)
        csv.writer(file, **dialect).writerows([*([names] if names else []), *map(change, payments())])
    return path


def cell(column, change):
    return lambda row: [change(value) if name == column else value for name, value in zip(NAMES, row, strict=True)]


def in_parts(path):
    header, *lines = save(path).read_bytes().splitlines(keepends=True)
    path.unlink()
    path.mkdir()
    (path / "_SUCCESS").touch()
    for part in range(12):
        (path / f"part-{part}.csv.gz").write_bytes(
            gzip.compress(b"".join([header, *lines[30 * part : 30 * part + 30]]))
        )


FORMS = {
    "german": lambda path: save(
        path, delimiter=";", change=cell("amount", lambda amount: f"{amount:_}".replace(".", ",").replace("_", "."))
    ),
    "tabs_and_cr": lambda path: save(path, delimiter="\t", lineterminator="\r"),
    "pipes_with_a_mark_and_title": lambda path: save(path, delimiter="|", above="\ufeffPayments, 2023\n\n"),
    "quoted_breaks": lambda path: save(path, change=cell("memo", lambda memo: memo.replace(", ", ",\n") or "NULL")),
    "other_names_and_order": lambda path: save(
        path, names=["", *(f" {name.upper()}" for name in NAMES[::-1])], change=lambda row: [7, *row[::-1]]
    ),
    "yes_and_empty_rows": lambda path: save(
        path, change=cell("fraud", ["no", "yes"].__getitem__), lineterminator="\n\n"
    ),
    "accents_apart": lambda path: save(path, change=cell("memo", lambda memo: memo.replace("ö", "o\u0308"))),
    "parts": in_parts,
}


def outcomes(hanse, path, *flags):
    """What each command makes of one file, without the file's name and the spelling of its words."""
    out = path.parent
    roles = [*flags, "--label", "fraud", "--ignore", "account"]
    hanse("fit", path, *roles, "--model", "logistic", "--seed", 1, "--out", out / "fit")
    hanse("simulate", path, *roles, "--epsilon", 8, "--repeats", 1, "--seed", 1, "--out", out / "run")
    model = out / "fit" / "model.json"
    return {
        "schema": hanse("schema", path, *roles).stdout.lower(),
        "simulate": json.loads((out / "run" / "results.json").read_text())["runs"][0]["metrics"],
        "score": hanse("score", model, path, *flags).stdout,
        "evaluate": hanse("evaluate", model, path, *flags).stdout,
        "recurring": hanse("recurring", path, *flags, *LOG).stdout,
    }


@pytest.fixture(scope="module")
def clean(hanse, tmp_path_factory):
    return outcomes(hanse, save(tmp_path_factory.mktemp("clean") / "rows.csv", lineterminator="\n"))


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_it_was_saved_gives_the_results_of_a_clean_one(hanse, tmp_path, clean, form):
    FORMS[form](tmp_path / "rows.csv")
    assert outcomes(hanse, tmp_path / "rows.csv") == clean


def test_another_encoding_takes_one_setting(hanse, tmp_path, clean):
    path = save(tmp_path / "rows.csv", encoding="utf-16")
    assert "--encoding" in hanse.refusal("recurring", path, *LOG)
    assert outcomes(hanse, path, "--encoding", "utf-16") == clean


def test_no_header_takes_one_setting(hanse, tmp_path, clean):
    path = save(tmp_path / "rows.csv", names=None)
    assert "--no-header" in hanse.refusal("recurring", path, *LOG)
    numbered = ["--no-header", "--account", 1, "--date", 2, "--amount", 3]
    assert hanse("recurring", path, *numbered).stdout == clean["recurring"]


def test_a_bad_cell_on_line_five_million_is_named(hanse):
    rows = "x,y\n" + "1,0\n2,1\n" * 2_499_999 + "1O,0\n3,0\n"
    assert 'line 5000000, column "x": "1O"' in hanse.refusal("schema", "-", "--label", "y", input=rows)


def test_parquet_without_its_reader_gets_the_command_that_adds_it(hanse, tmp_path):
    alone = type(hanse)(shutil.copy(hanse.path, tmp_path))
    (tmp_path / "rows").write_bytes(b"PAR1\x15\x00")
    assert "./run parquet" in alone.refusal("schema", tmp_path / "rows", "--label", "y")
    (tmp_path / "rows").write_text("PAR1,y\n1,0\n")
    assert 'name = "PAR1"' in alone("schema", tmp_path / "rows", "--label", "y").stdout


def test_a_daemon_follows_the_parts_of_its_folder(pilot):
    north = pilot.bank("north", {"data.file": "parts", "data.refresh": 0.1})
    (north.folder / "parts" / "day=1").mkdir(parents=True)
    (north.folder / "data.csv").rename(north.folder / "parts/day=1/a.csv")
    pilot.start()
    (north.folder / "new.csv").write_text(transactions("north", rows=3000))
    (north.folder / "new.csv").rename(north.folder / "parts/day=1/a.csv")
    north.logs("data loaded", times=2)
    assert "3000 rows are in use" in north("participant", "check").stdout
    assert "east, north, south took part" in pilot.finish(pilot.submit())


def capped():
    # Each thread reserves address space, so the cap means the same on any machine only with few cores.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


HEADER = "echo account,date,amount,y; "


@pytest.mark.parametrize("command", [["schema", "--label", "y"], ["recurring", *LOG]], ids=["schema", "recurring"])
@pytest.mark.parametrize(
    ("endless", "message"),
    [
        ("cat /dev/zero", "longer than the limit of 4 MiB"),
        (HEADER + "yes | tr -d '\\n'", "longer than the limit of 4 MiB"),
        (HEADER + "printf '\"'; yes", "a quote that never closes"),
        (f"({HEADER} yes | tr -d '\\n') | gzip", "longer than the limit of 4 MiB"),
        ("yes account,date,amount,y$(printf ',%d' $(seq 9997))", "more than 10000 columns"),
        (HEADER + "yes $(printf ',%d' $(seq 9997))", "cells where the table has 4"),
    ],
)
def test_endless_input_past_a_limit_is_refused_under_caps_on_memory_and_time(hanse, command, endless, message):
    with subprocess.Popen(["bash", "-c", endless], stdout=subprocess.PIPE) as writer:
        assert message in hanse.refusal(*command, "-", stdin=writer.stdout, preexec_fn=capped)


def test_rows_that_do_not_fit_in_memory_are_refused_in_words(hanse):
    with subprocess.Popen(["bash", "-c", "echo x,y; yes 1.5000000,0"], stdout=subprocess.PIPE) as writer:
        message = hanse.refusal("schema", "-", "--label", "y", stdin=writer.stdout, preexec_fn=capped)
    assert "standard input does not fit in memory" in message


def test_a_schema_with_too_many_levels_is_refused_under_the_caps(hanse, tmp_path):
    levels = json.dumps([str(level) for level in range(100_000)])
    (tmp_path / "schema.toml").write_text(
        f'version = 1\nlabel = "y"\npositive = "1"\n[[column]]\nname = "x"\nkind = "category"\nlevels = {levels}\n'
    )
    assert "1000" in hanse.refusal("features", tmp_path / "schema.toml", "-", input="x\n1\n", preexec_fn=capped)
