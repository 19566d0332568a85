#!/usr/bin/python3
"""Measures a pilot of real processes, with the release tick off. Each figure's command is in docs/operation.md."""

import argparse
import collections
import contextlib
import itertools
import json
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from statistics import median
from typing import Any

from sets import HANSE

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parent), str(HERE.parent / "e2e")]

from conftest import Hanse  # noqa: E402
from pilot import Pilot, eventually  # noqa: E402

COLUMNS = [f"v{column}" for column in range(30)]
ROWS = 1000
SCHEMA = 'version = 1\nlabel = "fraud"\npositive = "1"\n' + "".join(
    f'[[column]]\nname = "{name}"\nkind = "number"\n' for name in COLUMNS
)
ONE_RUN = {"epsilon": 8}
SWEEP = {"epsilon": [0.1, 0.25, 0.5, 1, 2, 4, 8], "repeats": 5}


def table(seed: int) -> str:
    draw = random.Random(seed)
    labels = [int(draw.random() < 0.2) for _ in range(ROWS)]
    rows = [[f"{draw.gauss(label / 3, 1):.3f}" for _ in COLUMNS] + [str(label)] for label in labels]
    return "".join(",".join(row) + "\n" for row in [[*COLUMNS, "fraud"], *rows])


@contextlib.contextmanager
def consortium(banks: int, host: str = "127.0.0.1", bank_program: Path = HANSE) -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as folder:
        pilot = Pilot(Hanse(HANSE), Path(folder))
        try:
            (pilot.root / "schema.toml").write_text(SCHEMA)
            address = f"{host}:{pilot.port}"
            pilot.coordinator.configure({"listen": address})
            pilot.analyst.configure({"coordinator": address})
            pilot.start_coordinator()
            for number in range(banks):
                bank = pilot.bank(f"bank{number}", {"coordinator": address, "policy.budget": 1000})
                (bank.folder / "data.csv").write_text(table(number))
                bank.hanse = Hanse(bank_program)
                bank.start()
            pilot.coordinator.logs("bank joined", times=banks)
            yield pilot
        finally:
            with contextlib.redirect_stdout(None):
                pilot.close()


class Job:
    """Runs one job and reads its rounds from the first bank's logs. A round lasts from one debit to the next."""

    def __init__(self, pilot: Any, settings: dict[str, Any]) -> None:
        began = time.perf_counter()
        job = pilot.submit(**settings)
        folder = pilot.coordinator.folder / "state/jobs" / job
        # `hanse job status --wait` would start a process and shake hands during the rounds that are being timed.
        while not all((folder / "told" / name).exists() for name in pilot.banks):
            assert time.perf_counter() - began < 300, "the job did not end"
            time.sleep(0.05)
        self.seconds = time.perf_counter() - began
        assert json.loads((folder / "ending.json").read_text())["state"] == "finished"
        bank = pilot.banks["bank0"]
        values: collections.Counter[float] = collections.Counter()
        for answer in bank.entries("answer"):
            if answer["job"] == job:
                values[datetime.fromisoformat(answer["time"]).timestamp()] += len(answer["noised_answer"])
        self.sizes = list(values.values())[1:]
        self.rounds = [later - earlier for earlier, later in itertools.pairwise(values)]
        self.syncs = [float(event["sync_seconds"]) for event in bank.events("batch answered", job)]


def flower_rounds(python: str, clients: int, sizes: list[int]) -> list[float]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    quiet = os.environ | {"FLWR_TELEMETRY_ENABLED": "0", "FLWR_DISABLE_UPDATE_CHECK": "1", "FLWR_LOG_LEVEL": "ERROR"}

    def listening() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with contextlib.ExitStack() as processes:

        def start(*arguments: object) -> subprocess.Popen[bytes]:
            command = [python, str(HERE / "flower_rounds.py"), *map(str, arguments)]
            process = processes.enter_context(subprocess.Popen(command, env=quiet, stdout=subprocess.PIPE))
            processes.callback(process.kill)
            return process

        server = start("server", port, clients, sizes)
        eventually(listening)
        for _ in range(clients):
            start("client", port)
        return list(json.loads(server.communicate(timeout=300)[0]))


def milliseconds(seconds: list[float]) -> str:
    return f"{median(seconds) * 1e3:.2f} ms"


def compare_rounds(options: argparse.Namespace) -> None:
    ours, theirs, syncs = [], [], []
    with consortium(options.banks) as pilot:
        for _ in range(options.repeats):
            jobs = [Job(pilot, ONE_RUN) for _ in range(5)]
            sizes = [size for job in jobs for size in job.sizes]
            ours.append(median(seconds for job in jobs for seconds in job.rounds))
            syncs += [seconds for job in jobs for seconds in job.syncs]
            theirs.append(median(flower_rounds(options.python, options.banks, sizes)))
            print(f"Hanse {milliseconds(ours[-1:])}, Flower {milliseconds(theirs[-1:])}", flush=True)
    print(f"{options.banks} banks, {min(sizes)} to {max(sizes)} numbers an answer, median {median(sizes):g}")
    print(f"Hanse {milliseconds(ours)} a round, of which the sync is {milliseconds(syncs)}")
    print(f"Flower {milliseconds(theirs)} a round: a ratio of {median(ours) / median(theirs):.2f}")


def resident_megabytes(member: Any) -> float:
    return int(Path(f"/proc/{member.process.pid}/status").read_text().split("VmRSS:")[1].split()[0]) * 1024 / 1e6


def measure_memory(_: argparse.Namespace) -> None:
    with consortium(3) as pilot:
        for moment, job in [("connected", None), ("after one run", ONE_RUN), ("after 35 runs", SWEEP)]:
            if job:
                Job(pilot, job)
            time.sleep(2)
            print(f"{moment}: {max(map(resident_megabytes, pilot.banks.values())):.1f} MB resident")


def measure_many_banks(options: argparse.Namespace) -> None:
    with consortium(options.banks) as pilot:
        jobs = [Job(pilot, ONE_RUN) for _ in range(options.repeats)]
        for bank in pilot.banks.values():
            pilot.verify(bank)
            assert len(list(bank.folder.glob("models/*/*.json"))) == len(jobs)
        print(
            f"{options.banks} banks have the model in {median(job.seconds for job in jobs):.2f} s, "
            f"{milliseconds([seconds for job in jobs for seconds in job.rounds])} a round; "
            f"the coordinator holds {resident_megabytes(pilot.coordinator):.0f} MB; every log verifies"
        )


def measure_delay(options: argparse.Namespace) -> None:
    inside = ["ip", "netns", "exec", options.namespace]
    ping = subprocess.check_output([*inside, "ping", "-n", "-c", "11", "-i", "0.2", options.host], text=True)
    trip = median(map(float, re.findall(r"time=(\S+)", ping))) / 1e3
    print(f"a round trip takes {milliseconds([trip])}")
    with tempfile.TemporaryDirectory() as folder:
        distant = Path(folder) / "hanse"
        distant.write_text(f'#!/bin/sh\nexec {" ".join(inside)} "$HANSE" "$@"\n')
        distant.chmod(0o700)
        os.environ["HANSE"] = str(HANSE)
        with consortium(3, options.host, distant) as pilot:
            pairs = [(Job(pilot, ONE_RUN), Job(pilot, SWEEP)) for _ in range(options.repeats)]
    for name, jobs in zip(("1 run", "35 runs"), zip(*pairs, strict=True), strict=True):
        rounds = [seconds for job in jobs for seconds in job.rounds]
        print(
            f"{name}: {median(len(job.syncs) for job in jobs):g} rounds; in round trips, median "
            f"{median(rounds) / trip:.2f} and mean {sum(rounds) / len(rounds) / trip:.2f}; "
            f"the job takes {median(job.seconds for job in jobs):.2f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    figures = parser.add_subparsers(required=True)
    rounds = figures.add_parser("rounds", help="the time of a round, in turns with Flower")
    rounds.add_argument("python", help="a Python that has flwr")
    rounds.add_argument("--banks", type=int, default=3)
    rounds.set_defaults(measure=compare_rounds)
    figures.add_parser("memory", help="an idle daemon's memory").set_defaults(measure=measure_memory)
    many = figures.add_parser("banks", help="a job with many banks")
    many.add_argument("banks", type=int)
    many.set_defaults(measure=measure_many_banks)
    delay = figures.add_parser("delay", help="sweeps over a slow link: run it through pilot_delay.sh")
    delay.add_argument("namespace", help="the banks' network namespace")
    delay.add_argument("host", help="this namespace's address")
    delay.set_defaults(measure=measure_delay)
    options = parser.parse_args()
    options.measure(options)


if __name__ == "__main__":
    main()
