"""The pages of the self-training and cascade experiments in a real browser."""

import csv

import pytest
from test_learners import clusters
from test_report import INKED_PIXELS, page  # noqa: F401

# Each experiment's flags, its number of charts, and the lines in the first.
EXPERIMENTS = {
    "self-training": (["--models", "logistic,qda"], 6, ["logistic", "qda"]),
    "cascade": (["--repeats", 1], 1, ["bagging", "cascade"]),
}


@pytest.fixture(scope="module", params=EXPERIMENTS)
def experiment(request):
    return request.param


@pytest.fixture(scope="module")
def out(hanse, tmp_path_factory, experiment):
    folder = tmp_path_factory.mktemp(experiment)
    data = clusters(folder / "<b>rows&amp;.csv", 2000, 1, width=6)
    hanse("experiment", experiment, data, "--label", "fraud", *EXPERIMENTS[experiment][0], "--out", folder)
    return folder


def test_it_draws_its_charts_without_an_error(page, experiment):  # noqa: F811
    _, charts, lines = EXPERIMENTS[experiment]
    inked = page.execute_script(INKED_PIXELS)
    assert len(inked) == charts and min(inked) > 2000
    drawn = page.execute_script("return Chart.getChart(document.querySelector('canvas')).data.datasets")
    assert [line["label"] for line in drawn] == lines and all(len(line["data"]) > 10 for line in drawn)
    assert page.get_log("browser") == []


def test_it_shows_each_result_and_keeps_the_files_name_as_text(page, out):  # noqa: F811
    text = page.execute_script("return document.body.innerText")
    for row in csv.DictReader((out / "results.csv").read_text().splitlines()):
        assert f"{float(row['average_precision']):.3f}" in text
    assert "<b>rows&amp;.csv" in text and "not a private release" in text


def test_it_fits_a_phone(page):  # noqa: F811
    phone = {"width": 380, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    page.refresh()
    assert page.execute_script("return document.documentElement.scrollWidth") <= phone["width"]
