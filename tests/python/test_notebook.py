"""The example notebook runs in a real kernel."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient


def test_the_example_notebook_runs_and_shows_the_report(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "examples/three-banks.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("<iframe srcdoc=" in output.get("data", {}).get("text/html", "") for output in outputs)
    assert any("Training privately" in output.get("text", "") for output in outputs)
    assert not [output for output in outputs if output.get("name") == "stderr"]
