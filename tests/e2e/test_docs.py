"""Every command in the manual, taken from its page and run on small generated files, or else named with its test."""

import contextlib
import json
import os
import random
import re
import shlex
import shutil
import subprocess

import pytest
from pages import PAGES, ROOT, block, displayed, mentioned
from pilot import eventually, json_lines, transactions
from test_certs import issue, join
from wire import PATIENCE

# Commands that build, install or need more than Debian's packages: the file that runs each, and its words there.
ELSEWHERE = {
    r"\./run( build| test)?$": (".ci/run", "./run test"),
    r"\./run parquet$": (".ci/run", "./run parquet"),
    r"(sudo )?cmake --install ": ("tests/e2e/test_delivery.py", '"cmake", "--install"'),
    r"cmake (-S examples/cpp|--build flagging)|flagging/flag_rows ": ("tests/e2e/test_delivery.py", '"flag_rows"'),
    r"cpack --config build/CPackConfig.cmake$": ("tests/e2e/test_delivery.py", '"cpack", "--config"'),
    r"sudo apt install \./build/hanse_\*\.deb$": ("tests/e2e/test_delivery.py", '"dpkg-deb", "--extract"'),
    r"source <\(hanse completion zsh\)$": ("tests/e2e/test_delivery.py", "def test_zsh_completes"),
    r"sudo apt-get install python3-dev python3-venv$": (".ci/run", "python3-dev python3-venv"),
    r"pip (install|wheel --no-deps) \.$": ("tests/python/install", "wheel --quiet --no-deps"),
    r"python -m hanse\.spark (check|run) --config participant\.toml$": (
        "tests/spark/test_command.py",
        'displayed("spark")',
    ),
    r"cmake --build build --target net_races && ": (".ci/run", "build/tests/races/net_races"),
    r"tests/fuzz/run ": (".ci/run", "tests/fuzz/run"),
}
# What stands for a page's placeholders, and what shortens its long commands.
FILLED = {
    r"\bDATA\b": "my.csv",
    r"\bCOL\b": "fraud",
    r"\bDIR\b": "out",
    r"\bNAME\.crt": "north.crt",
    r" \[--[^]]*\]": "",
    r"audit attack": "audit attack --trials 200 --overwrite",
    r"experiment self-training": "experiment self-training --models lda",
}
FILES = ["my.csv", "new.csv", "rows.csv", "labelled.csv", "payments.csv", "new-payments.csv"]


def is_elsewhere(command):
    return any(re.match(pattern, command) for pattern in ELSEWHERE)


def measuring_file(command):
    """The benchmark or test that the command starts, if it does."""
    found = re.match(r"(?:\w+=\S+ )*(?:(?:python3?|pytest|pytest-3) (?:-\S+ )*)?(tests/\S+|\w+\.(?:py|sh))", command)
    return found and ROOT / (found[1] if "/" in found[1] else f"tests/benchmarks/{found[1]}")


def is_whole(mention):
    """Whether a sentence gives a command with its files, and not only its name."""
    return bool(re.match(r"hanse (?!certs request NAME).*(\w\.(csv|toml|json|crt)\b|--out |--seed )", mention))


def runnable(page):
    commands = displayed(page) + [mention for mention in mentioned(page) if is_whole(mention)]
    return [command for command in commands if not is_elsewhere(command) and not measuring_file(command)]


class Terminal:
    """A shell in one folder, with the program on its path and in build/."""

    def __init__(self, hanse, folder):
        self.hanse, self.folder = hanse, folder
        (folder / "build").mkdir(parents=True)
        (folder / "build/hanse").symlink_to(hanse.path)
        self.options = {"cwd": folder, "env": os.environ | {"PATH": f"{folder}/build:{os.environ['PATH']}"}}

    def __call__(self, command):
        for pattern, words in FILLED.items():
            command = re.sub(pattern, words, command)
        shell = ["bash", "-euo", "pipefail", "-c", command]
        done = subprocess.run(shell, capture_output=True, text=True, timeout=300, **self.options)
        assert done.returncode == 0, f"{command}\n{done.stdout[-2000:]}\n{done.stderr}"
        for name in re.findall(r"(?:--out|--onnx|--series|>) (\S+)", command):
            assert (self.folder / name).stat().st_size > 0, command
        return done.stdout

    def copy(self, source, *names):
        for name in names:
            (shutil.copytree if source.is_dir() else shutil.copy)(source, self.folder / name)

    def configure(self, name, **edits):
        """Copies a file from configs/. NAME is replaced, and each other edit sets a key."""
        text = (ROOT / "configs" / name).read_text().replace("NAME", edits.pop("NAME", ""))
        for key, value in edits.items():
            text = re.sub(rf"(?m)^#?{key} = .*", f"{key} = {json.dumps(value)}", text, count=1)
        (self.folder / name).write_text(text)

    def agree_on_levels(self):
        draft = self.folder / "schema.toml"
        draft.write_text(draft.read_text().replace("levels = []", 'levels = ["web", "shop"]'))

    def enrol(self, name, role):
        self(f"hanse certs request {name} --role {role} && hanse certs sign {name}.csr --role {role}")

    @contextlib.contextmanager
    def service(self, command):
        """Gives a function that waits for an event in the service's log."""
        log = self.folder / f"{command.split()[1]}.jsonl"
        with log.open("w") as file, subprocess.Popen(shlex.split(command), stderr=file, **self.options) as process:

            def logged(event):
                assert process.poll() is None, log.read_text()
                return next((line for line in json_lines(log) if line["event"] == event), None)

            try:
                yield lambda event: eventually(lambda: logged(event))
            finally:
                process.terminate()
        assert process.wait(PATIENCE) == 0


@pytest.fixture(scope="module")
def made(hanse, tmp_path_factory):
    """Rows, and a simulation of them whose model and log the pages can use."""
    folder = tmp_path_factory.mktemp("made")
    (folder / "rows.csv").write_text(transactions("manual", 1000))
    hanse("simulate", "rows.csv", "--label=fraud", "--epsilon=1", "--repeats=1", "--out=results", cwd=folder)
    return folder


def with_an_authority(terminal, _):
    terminal("hanse certs create && cp authority/authority.crt authority/revoked.crl .")
    terminal.enrol("north", "bank")


def with_a_banks_settings(terminal, made):
    with_an_authority(terminal, made)
    terminal("cp rows.csv north.csv && hanse schema north.csv --label fraud --out schema.toml")
    terminal.agree_on_levels()
    terminal.configure("participant.toml", NAME="north", budget=8)


def with_a_jobs_evidence(terminal, pilot):
    bank = pilot.start()[0]
    pilot.settle(pilot.submit(epsilon=1))
    receipts = pilot.coordinator.folder / "state/banks" / bank.name / "receipts.jsonl"
    for path in bank.folder / "ledger/audit.jsonl", receipts, *pilot.authority.glob("*.cr[tl]"):
        terminal.copy(path, path.name)


def with_a_corporate_chain(terminal, _):
    issue("root", "/O=Corp/CN=Root", authority=True)
    issue("host", "/O=Corp/CN=fraud.corp.example", "root")
    join(terminal.folder, "corporate-chain.pem", "host.pem", "root.pem")


def with_a_transaction_log(terminal, _):
    draw = random.Random(1)
    lines = ["client,day,amount,old balance,fraud"]
    for account in range(500, 600):
        for month in range(1, 13):
            fraud = draw.random() < 0.2
            day = f"2024-{month:02}-{draw.randint(1, 28):02}"
            lines += [f"{account},2024-{month:02}-01,{account},900,0"]
            lines += [f"{account},{day},{draw.lognormvariate(3 + 2 * fraud, 1):.2f},{draw.randint(1, 999)},{fraud:d}"]
    (terminal.folder / "log.csv").write_text("\n".join(lines) + "\n")
    (terminal.folder / "features.toml").write_text(block("transaction-logs", "[[feature]]"))


def with_a_job_file(terminal, _):
    (terminal.folder / "sweep.toml").write_text(block("simulate", "split ="))


SETTINGS = {
    "audit": ("pilot", with_a_jobs_evidence),
    "certificates": ("made", with_a_corporate_chain),
    "export": ("made", lambda terminal, made: terminal.copy(made / "results", "results")),
    "secure-aggregation": ("made", with_an_authority),
    "simulate": ("made", with_a_job_file),
    "spark": ("made", with_a_banks_settings),
    "transaction-logs": ("made", with_a_transaction_log),
}


@pytest.mark.parametrize("page", [page for page in PAGES if page != "pilot" and runnable(page)])
def test_a_pages_commands_work_in_their_order(hanse, made, page, request, tmp_path, monkeypatch):
    terminal = Terminal(hanse, tmp_path / "reader")
    monkeypatch.chdir(terminal.folder)
    terminal.copy(made / "rows.csv", *FILES)
    terminal.copy(made / "results/models/epsilon-1-repeat-0.json", "model.json", "shared-model.json")
    if page in SETTINGS:
        fixture, prepare = SETTINGS[page]
        prepare(terminal, request.getfixturevalue(fixture))
    for command in runnable(page):
        if "--out DIR" in command:
            shutil.rmtree("out", ignore_errors=True)
        terminal(command)


def test_the_pilots_page_leads_to_a_model_and_a_statement(hanse, made, tmp_path):
    """All members share one folder here. Between the commands stands what the page asks for in words."""
    terminal = Terminal(hanse, tmp_path)
    terminal.copy(made / "rows.csv", "north.csv", "new-rows.csv")
    with contextlib.ExitStack() as services:
        for command in runnable("pilot"):
            if command == "hanse coordinator":
                terminal("cp authority/authority.crt authority/revoked.crl .")
                terminal.agree_on_levels()
                terminal.enrol("hub", "coordinator")
                terminal.enrol("ada", "analyst")
                terminal.configure("coordinator.toml", NAME="hub", listen="127.0.0.1:0", status="127.0.0.1:0")
                coordinator = services.enter_context(terminal.service(command))
                address = coordinator("listening")["address"]
                terminal.configure("participant.toml", NAME="north", coordinator=address, budget=8, release_tick=0)
                terminal.configure("analyst.toml", NAME="ada", coordinator=address)
                terminal.configure("job.toml")
            elif command == "hanse participant run":
                bank = services.enter_context(terminal.service(command))
                coordinator("bank joined")
            else:
                if "models/JOB" in command:
                    bank("job ended")
                    terminal.copy(tmp_path / "state/banks/north/receipts.jsonl", "receipts.jsonl")
                terminal(command.replace("JOB/MODEL", "*/*"))
    assert (tmp_path / "results/report.html").is_file() and "north" in (tmp_path / "statement.html").read_text()


@pytest.mark.parametrize("page", PAGES)
def test_a_command_that_is_not_run_here_has_its_test_or_is_a_benchmark(hanse, page):
    for command in set(displayed(page) + mentioned(page)) - set(runnable(page)):
        if script := measuring_file(command):
            assert script.exists(), command
            assert not command.startswith("tests/") or os.access(script, os.X_OK), f"{script} is not executable"
        elif not is_elsewhere(command):
            program, *words = command.split()
            assert program == "hanse", f"no test runs: {command}"
            names = [word for word in words if re.fullmatch(r"[a-z][a-z-]*", word)]
            shown = hanse(*names, "--help").stdout
            assert f"Usage: hanse {' '.join(names[:2])}" in shown, command
            assert set(re.findall(r"--[a-z-]+", command)) <= set(re.findall(r"--[a-z-]+", shown)), command


@pytest.mark.parametrize("pattern", ELSEWHERE)
def test_a_command_that_is_left_to_another_test_is_there(pattern):
    file, words = ELSEWHERE[pattern]
    assert words in (ROOT / file).read_text()


def test_each_python_example_has_its_test():
    """tests/python/test_manual.py takes them from the first two pages. tests/spark calls the functions of the third."""
    assert {page for page, text in PAGES.items() if "```python" in text} == {"python", "export", "spark"}


def anchors(text):
    titles = re.findall(r"(?m)^#+ (.*)", text)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links_and_paths_lead_somewhere():
    for page, text in PAGES.items():
        here = ROOT / ("README.md" if page == "README" else f"docs/{page}.md")
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = here.parent / name if name else here
            assert target.exists() and (not anchor or anchor in anchors(target.read_text())), (page, name, anchor)
        for name in re.findall(r"`((?:app|cmake|common|coordinator|examples|participant|python|tests)/[\w./-]*)", text):
            assert (ROOT / name).exists(), (page, name)
