"""The model card of a simulation, a job and a bank's own fit."""

import csv
import hashlib
import html
import json
import re
import shutil

import pytest
from pilot import json_lines, transactions

HOSTILE = "<img src=x onerror=alert(1)>"


def card(hanse, model, *flags):
    """The page's words."""
    out = model.with_suffix(".html")
    hanse("card", model, *flags, "--out", out, "--overwrite")
    page = out.read_text().split("<main>")[1].split("</main>")[0]
    assert "<img" not in page
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


@pytest.fixture(scope="module")
def simulation(hanse, tmp_path_factory):
    folder = tmp_path_factory.mktemp("card")
    text = transactions("card", 6000).replace("amount", HOSTILE).replace("web", f"{HOSTILE}web")
    (folder / "data.csv").write_text(text)
    flags = ["--label", "fraud", "--ignore", "id,time", "--epsilon", "2,4", "--repeats", 1, "--seed", 1]
    hanse("simulate", folder / "data.csv", *flags, "--out", folder / "out")
    return folder / "out"


def first_run(folder):
    run = json.loads((folder / "results.json").read_text())["runs"][0]
    return run, folder / run["model"]


def test_a_simulated_models_card_finds_its_metrics_and_every_banks_entries(hanse, simulation):
    run, model = first_run(simulation)
    text = card(hanse, model)
    digest = hashlib.sha256(model.read_bytes()).hexdigest()
    precision = f"Average precision {run['metrics']['average_precision']:.3f}"
    for expected in [digest, precision, "ε = 2", "not a private release", f"{HOSTILE} number", f"{HOSTILE}web"]:
        assert expected in text
    for log in simulation.glob("banks/*/audit.jsonl"):
        (line,) = (number for number, entry in enumerate(log.read_text().splitlines(), 1) if digest in entry)
        assert f"{log.parent.name} intact, and names this model" in text and f"Line {line} ends it" in text
    assert text.count("ends it") == 3


def test_a_changed_model_or_log_gets_no_card(hanse, simulation, tmp_path):
    model = first_run(shutil.copytree(simulation, tmp_path / "out"))[1]
    log = next(tmp_path.glob("out/banks/*/audit.jsonl"))
    boaster = tmp_path / "model.json"
    boaster.write_text(model.read_text().replace('"epsilon":2.0', '"epsilon":0.1'))
    assert "only what the model's file says" in card(hanse, boaster)
    assert "ended with this model" in hanse.refusal("card", boaster, "--log", log, cwd=tmp_path)
    assert "no run in" in hanse.refusal("card", boaster, "--results", tmp_path / "out", cwd=tmp_path)
    log.write_text(log.read_text().replace('"purpose":"scaling"', '"purpose":"training"', 1))
    assert "is not intact" in hanse.refusal("card", model, cwd=tmp_path)
    assert not (tmp_path / "card.html").exists()


def test_a_label_of_y_and_n_is_not_shown_as_the_number_one(hanse, tmp_path):
    rows = "".join(f"{row % 7 + 5 * (row % 10 == 0)},{'Y' if row % 10 == 0 else 'N'}\n" for row in range(2000))
    (tmp_path / "data.csv").write_text("amount,flagged\n" + rows)
    flags = ["--label", "flagged", "--epsilon", 4, "--repeats", 1, "--seed", 1]
    hanse("simulate", tmp_path / "data.csv", *flags, "--out", tmp_path / "out")
    assert "flagged = 1, true or yes" in (tmp_path / "out/report.html").read_text()
    assert "flagged is 1, true or yes" in card(hanse, first_run(tmp_path / "out")[1])


def test_a_banks_copy_of_a_jobs_model_is_matched_with_its_log_and_the_analysts_results(hanse, pilot):
    bank, other, _ = pilot.start()
    job = pilot.analyst("job", "submit", pilot.job_file(epsilon=2), "--out", pilot.root / "out").stdout.split()[0]
    pilot.settle(job)
    (model,) = (bank.folder / "models" / job).iterdir()
    log = next(bank.folder.glob("*/audit.jsonl"))
    text = card(hanse, model, "--log", log, "--results", pilot.root / "out")
    for expected in [f"{bank.name} intact", f"{other.name} not given", f"Job {job}", "95% intervals"]:
        assert expected in text
    assert "not a private release" not in text
    counted = re.findall(r"(?:laplace|gaussian) \d+ to \d+ (\d+)", text)
    assert sum(map(int, counted)) == sum("noised_answer" in entry for entry in json_lines(log))


def test_a_banks_own_model_has_no_guarantee_and_is_measured_on_a_test_file(hanse, simulation, tmp_path):
    data = simulation.parent / "data.csv"
    hanse("fit", data, "--label", "fraud", "--ignore", "id,time", "--model", "boosted", "--out", tmp_path)
    assert "Metrics None were given" in card(hanse, tmp_path / "model.json")
    text = card(hanse, tmp_path / "model.json", "--test", data)
    frauds = sum(row["fraud"] == "1" for row in csv.DictReader(data.read_text().splitlines()))
    assert "Privacy guarantee None" in text and re.search(rf"(?i)frauds {frauds}\b", text)
    assert (tmp_path / "model.html").stat().st_mode & 0o077 == 0
    assert "already exists" in hanse.refusal("card", tmp_path / "model.json", "--out", tmp_path / "model.html")
