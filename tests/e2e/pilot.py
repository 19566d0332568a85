"""A consortium of real processes in one test's folder."""

import json
import os
import random
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

from wire import PATIENCE, Proxy

BANKS = ("east", "north", "south")
SCHEMA = """version = 1
label = "fraud"
positive = "1"
id = "id"
time = "time"
[[column]]
name = "amount"
kind = "number"
[[column]]
name = "channel"
kind = "category"
levels = ["web", "shop"]
"""


def eventually(look: Callable[[], Any]) -> Any:
    """The first true value that `look` gives."""
    deadline = time.monotonic() + PATIENCE
    while not (value := look()):
        assert time.monotonic() < deadline, "what the test waited for did not happen"
        time.sleep(0.005)
    return value


def json_lines(path: Path) -> list[dict[str, Any]]:
    """Leaves out a last line that is still being written, and a message that ended the program."""
    return [json.loads(line) for line in path.read_text().split("\n")[:-1] if not line.startswith("hanse: ")]


def clock(offset: str) -> dict[str, str]:
    """The environment of a process whose clock is off by this much, such as -3d."""
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
    return os.environ | {"LD_PRELOAD": str(library), "FAKETIME": offset, "FAKETIME_DONT_FAKE_MONOTONIC": "1"}


def toml(values: dict[str, Any]) -> str:
    """Keys may be dotted, and None leaves one out."""
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items() if value is not None)


def transactions(seed: str, rows: int = 2000) -> str:
    draw = random.Random(seed)
    lines = ["id,time,amount,channel,fraud"]
    for row in range(rows):
        fraud = draw.random() < 0.1
        amount = draw.lognormvariate(5 if fraud else 3, 0.7)
        lines.append(f"{row},2020-{row % 10 + 1:02}-15 12:00:00,{amount:.2f},{draw.choice(['web', 'shop'])},{fraud:d}")
    return "\n".join(lines) + "\n"


class Member:
    """A member's folder and settings, and its service once that is started."""

    def __init__(self, pilot: "Pilot", name: str, role: str, settings: dict[str, Any]) -> None:
        self.hanse = pilot.hanse
        self.name = name
        self.service = ["participant", "run"] if role == "bank" else ["coordinator"]
        self.folder = pilot.root / name
        self.config = self.folder / "settings.toml"
        self.log = self.folder / "log.jsonl"
        self.process: subprocess.Popen[bytes] | None = None
        self.hanse("certs", "request", name, "--role", role, "--out", self.folder)
        self.hanse("certs", "sign", self.folder / f"{name}.csr", "--role", role, "--authority", pilot.authority)
        self.settings = {
            "certificates.key": f"{name}.key",
            "certificates.certificate": f"{name}.crt",
            "certificates.authority": str(pilot.authority / "authority.crt"),
            "certificates.revocations": str(pilot.authority / "revoked.crl"),
        }
        self.configure(settings)

    def configure(self, settings: dict[str, Any]) -> None:
        self.settings |= settings
        self.config.write_text(toml(self.settings))

    def __call__(self, *arguments: object, status: int = 0) -> subprocess.CompletedProcess[str]:
        return self.hanse(*arguments, "--config", self.config, status=status, timeout=2 * PATIENCE)

    def refusal(self, *arguments: object) -> str:
        return self(*arguments, status=1).stderr

    def start(self, **options: Any) -> None:
        with self.log.open("a") as log:
            options.setdefault("stderr", log)
            self.process = subprocess.Popen(self.hanse.command(*self.service, "--config", self.config), **options)

    def stop(self) -> None:
        self.process.terminate()
        assert self.process.wait(PATIENCE) == 0

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()

    def events(self, event: str, containing: str = "") -> list[dict[str, Any]]:
        return [
            line for line in json_lines(self.log) if line["event"] == event and containing in " ".join(line.values())
        ]

    def logs(self, event: str, containing: str = "", times: int = 1) -> dict[str, Any]:
        """Waits for the event."""
        return eventually(lambda: self.events(event, containing)[times - 1 :])[0]

    def entries(self, kind: str) -> list[dict[str, Any]]:
        return [entry for entry in json_lines(self.folder / "ledger/audit.jsonl") if entry["type"] == kind]


class Pilot:
    def __init__(self, hanse: Any, root: Path) -> None:
        self.hanse = hanse
        self.root = root
        self.authority = root / "authority"
        self.banks: dict[str, Member] = {}
        self.proxies: list[Proxy] = []
        # Bound and never listening: the coordinator can share the port, and nobody takes it during a restart.
        self.reserved = socket.socket()
        self.reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.reserved.bind(("127.0.0.1", 0))
        self.port = self.reserved.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        (root / "schema.toml").write_text(SCHEMA)
        hanse("certs", "create", "--out", self.authority)
        settings = {"listen": self.address, "status": "127.0.0.1:0", "schema": "../schema.toml", "state": "state"}
        self.coordinator = Member(self, "hub", "coordinator", settings)
        self.analyst = Member(self, "ada", "analyst", {"coordinator": self.address})

    def close(self) -> None:
        for member in [self.coordinator, *self.banks.values()]:
            member.kill()
            if member.log.exists():
                print(member.name, member.log.read_text()[-3000:], sep="\n")
        for proxy in self.proxies:
            proxy.close()
        self.reserved.close()

    def proxy(self, authorization: str = "") -> Proxy:
        self.proxies.append(Proxy(self.port, authorization))
        return self.proxies[-1]

    def bank(self, name: str, settings: dict[str, Any] | None = None) -> Member:
        """Makes a bank with its data and its ledger."""
        usual = {"coordinator": self.address, "schema": "../schema.toml", "models": "models", "release_tick": 0}
        usual |= {"policy.budget": 10, "ledger.folder": "ledger", "data.file": "data.csv"}
        bank = self.banks[name] = Member(self, name, "bank", usual | (settings or {}))
        (bank.folder / "data.csv").write_text(transactions(name))
        bank("participant", "init")
        return bank

    def start_coordinator(self) -> None:
        starts = len(self.coordinator.events("listening")) if self.coordinator.log.exists() else 0
        self.coordinator.start()
        self.status_url = self.coordinator.logs("listening", times=starts + 1)["status"]

    def start(self, settings: dict[str, Any] | None = None) -> list[Member]:
        """Starts the coordinator and three banks. The settings are for those that the test has not made itself."""
        self.start_coordinator()
        banks = [self.banks.get(name) or self.bank(name, settings) for name in BANKS]
        for bank in banks:
            bank.start()
        for bank in banks:
            self.coordinator.logs("bank joined", bank.name)
        return banks

    def job_file(self, **settings: Any) -> Path:
        (self.root / "job.toml").write_text(toml(settings))
        return self.root / "job.toml"

    def submit(self, **settings: Any) -> str:
        return self.analyst("job", "submit", self.job_file(**settings), "--detach").stdout.strip()

    def finish(self, job: str) -> str:
        """Waits for the job to finish, and returns its last status."""
        return self.analyst("job", "status", job, "--wait").stdout.splitlines()[-1]

    def failure(self, job: str) -> str:
        return self.analyst.refusal("job", "status", job, "--wait")

    def get(self, path: str, **options: Any) -> str:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(urllib.request.Request(self.status_url + path, **options), timeout=PATIENCE) as response:
            return response.read().decode()

    def settle(self, job: str) -> None:
        """Waits until every bank has been told how the job ended."""
        told = self.coordinator.folder / "state/jobs" / job / "told"
        eventually(lambda: all((told / name).exists() for name in BANKS))

    def verify(self, bank: Member) -> None:
        receipts = self.coordinator.folder / "state/banks" / bank.name / "receipts.jsonl"
        log = bank.folder / "ledger/audit.jsonl"
        self.hanse("audit", "verify", log, "--authority", self.authority / "authority.crt", "--receipts", receipts)
