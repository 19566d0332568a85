"""A real browser that opens a page and notes what the page did."""

import json
from dataclasses import dataclass

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

INKED_PIXELS = """return [...document.querySelectorAll('canvas')].map(canvas => canvas.getContext('2d')
    .getImageData(0, 0, canvas.width, canvas.height).data.filter((value, at) => at % 4 == 3 && value).length)"""


def start_browser() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--disable-background-networking"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)


@dataclass
class Visit:
    text: str
    inked: list[int]  # Pixels of each chart.
    errors: list[str]
    requests: set[str]


def visit(browser: webdriver.Chrome, url: str) -> Visit:
    browser.get("about:blank")
    for log in ("browser", "performance"):
        browser.get_log(log)
    browser.get(url)
    text, inked = browser.execute_script("return document.body.textContent"), browser.execute_script(INKED_PIXELS)
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    urls = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
    errors = [entry["message"] for entry in browser.get_log("browser")]
    return Visit(text, inked, errors, {url for url in urls if not url.startswith(("data:", "chrome:"))})
