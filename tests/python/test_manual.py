"""The Python examples of the manual, taken from their pages."""

import shutil

from pages import blocks
from pilot import transactions


def run(page):
    names = {}
    for example in blocks(page, "python"):
        exec(example, names)
    return names


def test_the_packages_page_simulates_and_then_runs_a_job(pilot, monkeypatch):
    pilot.start()
    monkeypatch.chdir(pilot.analyst.folder)
    shutil.copy(pilot.analyst.config, "analyst.toml")
    assert run("python")["results"].model().origin == "federation"


def test_the_export_page_scores_two_rows_in_onnx_runtime(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command("fit", "-", "--label=fraud", "--ignore=id,time", "--out=.", input=transactions("export"))
    command("export", "model.json", "--onnx", "model.onnx")
    names = run("export")
    assert names["score"].shape == names["flag"].shape == (2,) and names["score"][0] > names["score"][1]
