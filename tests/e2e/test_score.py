"""hanse score, against a model whose log-odds are x, plus 1 for a wire."""

import csv
import json
import math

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
