"""hanse score, against a model whose log-odds are x, plus 1 for a wire."""

import csv
import json
import math
import os
import resource

import pytest

MODEL = {
    "format": "hanse-model",
    "version": 1,
    "origin": "local",
    "guarantee": None,
    "banks": [],
    "threshold": 0.5,
    "schema": {
        "label": "fraud",
        "positive": "1",
        "columns": [{"name": "x", "kind": "number"}, {"name": "kind", "kind": "category", "levels": ["wire"]}],
    },
    "scorer": {
        "kind": "additive",
        "intercept": 0,
        "terms": [
            {"input": "x", "knots": [-32, 32], "values": [-32, 32], "missing": 0},
            {"input": "kind", "values": [1, 0, 0]},
        ],
    },
}


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "model.json"
    path.write_text(json.dumps(MODEL))
    return path


def scored(hanse, model, rows, *flags):
    return list(csv.DictReader(hanse("score", model, "-", *flags, input=rows).stdout.splitlines()))


def test_a_long_file_is_scored_in_order_without_a_label(hanse, model):
    rows = "id,kind,x\n" + "".join(f"{row:07},{'wire' if row % 2 else 'new'},{row % 5}\n" for row in range(100_000))
    result = scored(hanse, model, rows, "--keep", "id")
    assert [row["id"] for row in result] == [f"{row:07}" for row in range(100_000)]
    assert all(
        math.isclose(float(row["score"]), 1 / (1 + math.exp(-(index % 5) - index % 2)), rel_tol=1e-5)
        for index, row in enumerate(result)
    )


def test_scores_near_one_keep_their_order(hanse, model):
    lower, higher = scored(hanse, model, "x,kind\n25,a\n25.5,a\n")
    assert float(lower["score"]) < float(higher["score"]) < 1


def test_kept_text_stays_text(hanse, model):
    result = scored(hanse, model, 'id,x,kind\n=cmd(),1,a\n"a,""b",1,a\nNA,1,a\n', "--keep", "id")
    assert [row["id"] for row in result] == ["'=cmd()", 'a,"b', "NA"]


def test_a_mapping_gives_the_scores_of_the_schemas_own_words(hanse, model, tmp_path):
    mapping = tmp_path / "mapping.toml"
    mapping.write_text('columns.x = "Betrag"\nlevels.kind.wire = ["SEPA"]')
    own = scored(hanse, model, "Betrag;kind\n1,5;sepa\n", "--mapping", mapping)
    assert own == scored(hanse, model, "x,kind\n1.5,wire\n")


def test_a_file_without_rows_gives_a_header_and_a_bad_cell_its_place(hanse, model):
    assert hanse("score", model, "-", input="x,kind\n").stdout == "score\n"
    assert 'line 3, column "x"' in hanse.refusal("score", model, "-", input="x,kind\n1,a\nl,a\n")


def reasons_of(row):
    return [(row[f"reason_{k}"], row[f"value_{k}"], row[f"contribution_{k}"]) for k in (1, 2, 3) if row[f"reason_{k}"]]


def test_reasons_are_the_inputs_that_raise_the_log_odds_the_strongest_first(hanse, model):
    rows = "x,kind\n2.5,wire\n0.25,Wire\n-3,wire\n-1,card\n"
    result = scored(hanse, model, rows, "--reasons")
    assert [row["score"] for row in result] == [row["score"] for row in scored(hanse, model, rows)]
    wire = ("kind", "wire", "1.000")
    expected = [[("x", "2.5", "2.500"), wire], [wire, ("x", "0.25", "0.250")], [wire], []]
    assert [reasons_of(row) for row in result] == expected
    assert list(scored(hanse, model, rows, "--reasons=1")[0]) == ["score", "reason_1", "value_1", "contribution_1"]
    assert "cannot keep" in hanse.refusal("score", "--reasons", model, "-", "--keep", "Reason_1", input=rows)


def test_reasons_stay_text_and_give_numbers_as_the_file_has_them(hanse, tmp_path):
    text = json.dumps(MODEL).replace('"wire"', '"=cmd(), \\"a\\""').replace('"x"', '"@x"')
    text = text.replace('"number"', '"number", "offset": 93').replace('"missing": 0', '"missing": 2')
    (tmp_path / "model.json").write_text(text)
    first, second = scored(hanse, tmp_path / "model.json", '@x,kind\n93.918,"=cmd(), ""a"""\nNA,b\n', "--reasons")
    assert reasons_of(first) == [("kind", '\'=cmd(), "a"', "1.000"), ("'@x", "93.918", "0.918")]
    assert reasons_of(second) == [("'@x", "missing", "2.000")]


@pytest.mark.parametrize("flags", [[], ["--reasons", "--keep", "id"]])
def test_a_stream_far_longer_than_the_memory_cap_is_scored(hanse, model, flags):
    """200 MB, in which no id or level repeats, through 48 MB."""

    def confine():
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])  # Each thread has its own stack and buffers.
        resource.setrlimit(resource.RLIMIT_DATA, (48 << 20, 48 << 20))

    rows = "id,kind,x\n" + "".join(f"{row:0150},k{row:047},1\n" for row in range(1_000_000))
    assert hanse("score", model, "-", *flags, input=rows, preexec_fn=confine).stdout.count("\n") == 1_000_001
