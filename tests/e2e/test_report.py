"""The report in a real browser."""

import csv
import json
import math
import random

import pytest
from browser import INKED_PIXELS, start_browser

HOSTILE = ["<img src=x onerror=alert(1)>", "</script><b>'\"&amp;", "=1+1/../x"]


@pytest.fixture(scope="module")
def out(hanse, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    draw = random.Random(1)
    with open(folder / "data.csv", "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([HOSTILE[0], "branch", "fraud"])
        for row in range(3000):
            fraud = int(row % 10 == 0)
            writer.writerow([round(draw.gauss(2 * fraud, 1), 3), draw.choice(HOSTILE), fraud])
    flags = ["--label", "fraud", "--split", "by:branch", "--epsilon", "0.5,8", "--repeats", 2, "--seed", 1]
    hanse("simulate", folder / "data.csv", *flags, "--out", folder)
    return folder


@pytest.fixture(scope="module")
def page(out):
    with start_browser() as browser:
        browser.get((out / "report.html").as_uri())
        yield browser


def test_it_draws_its_charts_without_a_request_or_an_error(page, out):
    inked = page.execute_script(INKED_PIXELS)
    effects = page.execute_script("return document.querySelectorAll('.effects canvas').length")
    assert effects > 0 and len(inked) == 4 + effects and min(inked) > 2000
    assert page.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in page.get_log("performance")]
    urls = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
    assert {url for url in urls if not url.startswith(("data:", "chrome:"))} == {(out / "report.html").as_uri()}


def test_the_chart_shows_the_mean_of_each_budgets_runs(page, out):
    runs = json.loads((out / "results.json").read_text())["runs"]
    points = page.execute_script("return Chart.getChart(document.querySelector('canvas')).data.datasets[0].data")
    assert [point["x"] for point in points] == [0.5, 8]
    for point in points:
        scores = [run["metrics"]["average_precision"] for run in runs if run["epsilon"] == point["x"]]
        expected = [min(scores), sum(scores) / 2, max(scores)]
        assert [point["low"], point["y"], point["high"]] == pytest.approx(expected, abs=1e-4)


def test_an_effects_bars_are_the_differences_between_scores(hanse, page, out):
    path = page.execute_script("return document.querySelector('.effects').parentNode.querySelector('code').innerText")
    plot = page.execute_script("return JSON.parse(document.querySelector('.effects canvas').dataset.chart)")
    assert plot["groups"][-1] == "missing" and len(plot["groups"]) > 5
    rows = f"{HOSTILE[0]},branch\n" + "".join(f"{value},1\n" for value in plot["groups"])
    scores = map(float, hanse("score", out / path, "-", "--missing", "missing", input=rows).stdout.split()[1:])
    bases = [math.log(p / (1 - p)) - bar for p, bar in zip(scores, plot["bars"][0]["values"], strict=True)]
    assert max(bases) - min(bases) < 0.002 and max(plot["bars"][0]["values"]) > 0


def test_hostile_names_stay_text_and_the_limits_are_stated(page):
    text = page.execute_script("return document.body.innerText")
    for expected in [*HOSTILE, "not a private release", "customer of two banks", "as a bank supplies", "ε = 17"]:
        assert expected in text
    assert page.execute_script("return document.images.length") == 0


def test_it_fits_a_phone(page):
    phone = {"width": 380, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    page.refresh()
    assert page.execute_script("return document.documentElement.scrollWidth") <= phone["width"]
