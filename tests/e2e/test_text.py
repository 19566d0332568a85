"""Names that hold markup, quotes, path separators, control characters or a formula stay text wherever they go."""

import csv
import io
import json
import random
import re
import tomllib

import pytest
from browser import start_browser, visit
from pilot import json_lines, toml

MARKUP = "</script></title>'\"><img src=x onerror=alert(1)>&amp;{}%s/../../\\"
TRAP = MARKUP + " \x1b[2J\x07\u009b\nforged"
ROLES = ["amount", "kind", "branch", "account", "date", "side", "fraud", "ratio"]
NAME = {role: f"={role}{TRAP}" for role in ROLES}
LEVELS = [f"{start}level{TRAP}" for start in "=+-@"]
ACCOUNTS = [f"=account{number}{TRAP}" for number in range(60)]
FRAUD, GENUINE = f"=yes{TRAP}", f"=no{TRAP}"
DATA = "=rows<img src=x>'\"\x1b[2J\nforged.csv"
LABEL = ["--label", NAME["fraud"], "--positive", FRAUD]
MODELLED = [DATA, *LABEL, "--ignore", NAME["account"], "--amount", NAME["amount"], "--features", "features.toml"]
LOG = [DATA, "--account", NAME["account"], "--date", NAME["date"], "--amount", NAME["amount"]]
LOG += ["--direction", NAME["side"], "--counterparty", NAME["kind"]]
BANKS = ["--split", "by:" + NAME["branch"], "--epsilon", 8, "--repeats", 1, "--seed", 1]
COMMANDS = {
    "schema": ["schema", *MODELLED, "--out", "schema.toml"],
    "simulate": ["simulate", *MODELLED, *BANKS, "--out", "simulate"],
    "fit": ["fit", *MODELLED, "--out", "fit"],
    "evaluate": ["evaluate", "fit/model.json", DATA, "--compare", NAME["amount"]],
    "sampling": ["experiment", "sampling", *MODELLED, *BANKS, "--out", "sampling"],
    "cascade": ["experiment", "cascade", *MODELLED, "--repeats", 1, "--out", "cascade"],
    "profile": ["profile", *LOG, "--only", ACCOUNTS[0], "--out", "one-account"],
    "profiles": ["profile", *LOG, "--show", ACCOUNTS[1], "--out", "profile"],
    "statement": ["audit", "report", "simulate/banks/bank-1/audit.jsonl"],
    "card": ["card", "fit/model.json", "--test", DATA],
    "export": ["export", "fit/model.json", "--onnx", "model.onnx"],
    "score.csv": ["score", "fit/model.json", DATA, "--keep", NAME["account"], "--reasons"],
    "features.csv": ["features", "schema.toml", DATA, "--keep", NAME["account"]],
    "recurring.csv": ["recurring", *LOG, "--keep", NAME["account"], "--series", "series.csv"],
    "evaluate.json": ["evaluate", "fit/model.json", DATA, "--compare", NAME["amount"], "--json"],
}


def rows():
    """Each account pays its rent every month, and spends at random."""
    draw = random.Random(1)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(NAME[role] for role in ROLES[:-1])
    for number, account in enumerate(ACCOUNTS):
        for month in range(1, 13):
            rent = [LEVELS[0], LEVELS[number % 3], account, f"2020-{month:02}-03", LEVELS[3], GENUINE]
            writer.writerow([500 + number, *rent])
            fraud = draw.random() < 0.3
            day = f"2020-{month:02}-{draw.randint(1, 28):02}"
            spent = [draw.choice(LEVELS[1:]), LEVELS[number % 3], account, day, LEVELS[3], FRAUD if fraud else GENUINE]
            writer.writerow([round(draw.lognormvariate(8 if fraud else 3, 0.5), 2), *spent])
    return text.getvalue()


def assert_harmless_on_a_terminal(text):
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]|\nforged", text), text


def assert_harmless_in_a_browser(browser, url, shows=()):
    page = visit(browser, url)
    assert (page.errors, page.requests) == ([], {url})
    assert browser.execute_script("return document.images.length") == 0
    assert all(pixels > 1000 for pixels in page.inked)
    assert [text for text in shows if text not in page.text] == []
    return page


def assert_harmless_in_a_spreadsheet(path):
    with open(path, newline="") as file:
        table = list(csv.reader(file, strict=True))
    assert len(table) > 1 and len({len(row) for row in table}) == 1, path
    assert [cell for row in table for cell in row if re.match(r"\s*([=@]|[+-].*[^\d.e-])", cell)] == [], path
    return table


@pytest.fixture(scope="module")
def browser():
    with start_browser() as chromium:
        yield chromium


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("text") / "deep" / "down"
    made.mkdir(parents=True)
    (made / DATA).write_text(rows())
    feature = {"name": NAME["ratio"], "kind": "formula", "of": f"log(`{NAME['amount']}`)"}
    (made / "features.toml").write_text("[[feature]]\n" + toml(feature))
    return made


@pytest.fixture(scope="module")
def printed(hanse, folder):
    """Runs every command, and gives what each showed to a person. Data on standard output goes to a file."""
    shown = {}
    for name, arguments in COMMANDS.items():
        done = hanse(*arguments, cwd=folder)
        if "." in name:
            (folder / name).write_text(done.stdout)
        shown[name] = done.stderr + ("" if "." in name else done.stdout)
    return shown


@pytest.mark.parametrize("name", COMMANDS)
def test_no_name_reaches_the_terminal_raw(printed, name):
    assert_harmless_on_a_terminal(printed[name])


@pytest.mark.parametrize(
    "arguments",
    [
        ["simulate", DATA, "--label", "absent" + TRAP, "--out", "refused"],
        ["simulate", DATA, *LABEL, "--split", "by:" + NAME["branch"], "--banks", 9, "--out", "refused"],
        ["fit", DATA, "--label", NAME["kind"], "--out", "refused"],
        ["profile", *LOG, "--only", "absent" + TRAP],
        ["certs", "request", TRAP],
    ],
    ids=lambda arguments: arguments[0],
)
def test_nor_in_a_refusal(hanse, folder, arguments):
    assert_harmless_on_a_terminal(hanse.refusal(*arguments, cwd=folder))


@pytest.mark.usefixtures("printed")
class TestFiles:
    def test_no_name_becomes_a_path(self, folder):
        paths = {str(path.relative_to(folder)) for path in folder.rglob("*")} - {DATA}
        assert [path for path in paths if not re.fullmatch(r"[\w./-]+", path)] == []
        assert {path for path in folder.parent.parent.rglob("*") if folder not in path.parents} == {
            folder,
            folder.parent,
        }

    def test_no_cell_is_a_formula_and_each_keeps_its_text(self, folder):
        tables = {path.name: assert_harmless_in_a_spreadsheet(path) for path in folder.rglob("[!=]*.csv")}
        for name in ("score.csv", "features.csv", "recurring.csv"):
            assert [row[0] for row in tables[name][:2]] == ["'" + NAME["account"], "'" + ACCOUNTS[0]]
        assert tables["features.csv"][0][1] == "'" + NAME["ratio"]
        assert tables["series.csv"][1][1:3] == ["'" + ACCOUNTS[0], "'" + LEVELS[3]]

    def test_json_and_toml_give_each_name_back(self, folder):
        parsed = {str(path.relative_to(folder)): json.loads(path.read_text()) for path in folder.rglob("*.json")}
        columns = {column["name"]: column for column in parsed["fit/model.json"]["schema"]["columns"]}
        assert sorted(columns[NAME["kind"]]["levels"]) == sorted(LEVELS)
        schema = tomllib.loads((folder / "schema.toml").read_text())
        assert (schema["label"], schema["positive"]) == (NAME["fraud"], FRAUD)
        assert [column["name"] for column in schema["column"]] == list(columns)

    @pytest.mark.parametrize(
        ("page", "shows", "charts"),
        [
            ("simulate/report.html", [DATA, NAME["branch"], *LEVELS[:3], NAME["amount"]], 4),
            ("sampling/report.html", [DATA, NAME["branch"]], 1),
            ("cascade/report.html", [DATA], 0),
            ("profile/report.html", [ACCOUNTS[1], LEVELS[3]], 5),
            ("one-account/report.html", [ACCOUNTS[0]], 5),
            ("card.html", [NAME["amount"], NAME["fraud"], LEVELS[1]], 1),
            ("statement.html", ["bank-1"], 0),
        ],
    )
    def test_a_page_shows_each_name_and_runs_none(self, browser, folder, page, shows, charts):
        assert len(assert_harmless_in_a_browser(browser, (folder / page).as_uri(), shows).inked) >= charts


def test_a_pilot_keeps_names_as_text_in_its_pages_logs_and_metrics(hanse, pilot, browser, tmp_path):
    (tmp_path / "data.csv").write_text(rows())
    (tmp_path / "schema.toml").unlink()
    roles = ["--customer", NAME["account"], "--time", NAME["date"], "--amount", NAME["amount"]]
    draft = hanse("schema", tmp_path / "data.csv", *LABEL, *roles).stdout
    (tmp_path / "schema.toml").write_text(draft.replace("levels = []", f"levels = [{json.dumps(MARKUP)}]"))
    north, *_ = banks = pilot.start({"data.file": "../data.csv", "policy.budget": 500})
    shown = ""
    for name, settings in {"model": {}, "profile": {"profile": True}}.items():
        job = pilot.job_file(description=MARKUP, epsilon=200, **settings)
        done = pilot.analyst("job", "submit", job, "--out", tmp_path / name)
        shown += done.stdout + done.stderr
        pilot.settle(done.stdout.split()[0])
        assert len(assert_harmless_in_a_browser(browser, (tmp_path / name / "report.html").as_uri()).inked) >= 3
    assert_harmless_in_a_spreadsheet(tmp_path / "model/results.csv")
    for settings in ({"banks": [TRAP]}, {"description": TRAP}):
        shown += pilot.analyst.refusal("job", "submit", pilot.job_file(**settings))
    shown += pilot.analyst.refusal("job", "cancel", TRAP) + north.refusal("participant", "approve", TRAP)

    (tmp_path / "status.html").write_text(pilot.get("/"))
    assert_harmless_in_a_browser(browser, (tmp_path / "status.html").as_uri(), [MARKUP])
    for line in pilot.get("/metrics").splitlines():
        assert re.fullmatch(r'# .*|hanse_\w+\{\w+="[\w.-]+"\} [\d.e+-]+', line)

    north.stop()
    north.configure({"policy.budget": 600})
    north("participant", "raise-budget", "--reason", TRAP)
    assert north.entries("raise")[0]["reason"] == TRAP
    hanse("audit", "report", north.folder / "ledger/audit.jsonl", "--out", tmp_path / "statement.html")
    assert_harmless_in_a_browser(browser, (tmp_path / "statement.html").as_uri(), [TRAP])
    shown += north("participant", "status").stdout + north("participant", "check").stdout
    assert_harmless_on_a_terminal(shown + hanse("audit", "verify", north.folder / "ledger/audit.jsonl").stdout)
    for member in [pilot.coordinator, *banks]:
        assert json_lines(member.log)
        assert_harmless_on_a_terminal(member.log.read_text())
