"""Files of a kind that once crashed a parser or was misread."""

import json
from pathlib import Path

import pytest

MODEL = Path(__file__).resolve().parent.parent / "fuzz" / "seeds" / "model" / "trees.json"


@pytest.mark.parametrize(
    "form", ["{}a = 1", "[{}a]", " [[{}'=']]", "x = [{{ {}a = 1 }}]", "column = [1, {{ {}a = 1 }}]"]
)
@pytest.mark.parametrize("depth", [10_000, 200_000])
def test_deeply_nested_keys_are_refused_without_a_crash(hanse, tmp_path, form, depth):
    (tmp_path / "schema.toml").write_text('version = 1\nlabel = "y"\npositive = "1"\n' + form.format("a." * depth))
    message = hanse.refusal("features", tmp_path / "schema.toml", "-", input="a\n1\n")
    assert ("dots in its keys" in message) == (depth > 10_000)


@pytest.mark.parametrize("number", [1.5, 2**32 + 1, 1e300, -1, True])
def test_a_models_whole_numbers_are_never_rounded_or_wrapped(hanse, tmp_path, number):
    model = json.loads(MODEL.read_text())
    model["scorer"]["trees"][0][0][3] = number
    (tmp_path / "model.json").write_text(json.dumps(model))
    assert "whole number" in hanse.refusal("score", tmp_path / "model.json", "-", input="a,c\n1,x\n")
