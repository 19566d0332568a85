"""Jobs survive kills, lost connections and full disks, and nothing is spent or answered twice."""

import base64
import collections
import os
import random
import re
import resource
import struct
import subprocess
import threading
import time

import pytest
from pilot import BANKS, SCHEMA, clock, eventually, transactions

PACED = {"release_tick": 0.05}


def assert_sound(pilot, job, epsilon=1, models=1):
    """Each query has one answer and one debit, and the coordinator holds no answer that its bank did not log."""
    pilot.settle(job)
    journal = (pilot.coordinator.folder / "state/jobs" / job / "rounds").read_bytes()
    logged = {}
    for bank in pilot.banks.values():
        answers = [entry for entry in bank.entries("answer") if entry["job"] == job]
        assert len({(entry["run"], entry["sequence"]) for entry in answers}) == len(answers) > 0
        by_fold = collections.Counter()
        for entry in answers:
            by_fold[entry["fold"]] += entry.get("epsilon", 0)
        assert max(by_fold.values()) <= epsilon + 1e-9
        logged[bank.name] = sorted(entry["noised_answer"] for entry in answers)
        assert len(list((bank.folder / "models" / job).iterdir())) == models
        pilot.verify(bank)
    assert answers_in(journal) == logged


def answers_in(journal):
    """Each bank's answers in the coordinator's journal, sorted."""
    answers = collections.defaultdict(list)
    place = journal.index(b"\n") + 1

    def take(layout):
        nonlocal place
        values = struct.unpack_from(layout, journal, place)
        place += struct.calcsize(layout)
        return values

    def length():
        return take("<Q")[0]

    while place < len(journal):
        end = take(">Q32x")[0] + place
        take("<xQ32x")  # cereal's mark, and the hash of the request.
        for _ in range(length()):
            name = take(f"{length()}s")[0].decode()
            answers[name] += [list(take(f"<{length()}q")) for _ in range(length())]
        place = end
    return {name: sorted(values) for name, values in answers.items()}


def test_a_job_finishes_whoever_is_killed_or_cut_off_at_whatever_moment(pilot):
    """HANSE_KILL_RUNS and HANSE_KILL_SEED give a longer or another series."""
    runs = int(os.environ.get("HANSE_KILL_RUNS", 12))
    draw = random.Random(int(os.environ.get("HANSE_KILL_SEED", 1)))
    proxies = {name: pilot.proxy() for name in BANKS}
    for name, proxy in proxies.items():
        pilot.bank(name, {"proxy": f"127.0.0.1:{proxy.port}", "policy.budget": runs + 1, "release_tick": 0.005})
    banks = pilot.start()
    job = pilot.submit()
    began = time.monotonic()
    pilot.settle(job)
    duration = time.monotonic() - began
    for run in range(runs):
        eventually(lambda: not re.search("connected.*} 0", pilot.get("/metrics")))
        job = pilot.submit()
        time.sleep(draw.uniform(0, duration))
        bank = draw.choice(banks)
        if run % 3 == 0:
            bank.kill()
            bank.start()
        elif run % 3 == 1:
            pilot.coordinator.kill()
            pilot.start_coordinator()
        else:
            proxies[bank.name].cut()
        assert "east, north, south took part" in pilot.finish(job)
        assert_sound(pilot, job)


def test_heartbeats_do_not_wait_for_a_bank_that_is_busy(pilot):
    pilot.coordinator.configure({"silence": 2})
    north = pilot.bank("north", {"release_tick": 4, "silence": 2})
    pilot.start()
    pilot.submit()
    north.logs("batch answered")
    assert not north.events("not connected") and not pilot.coordinator.events("connection closed")


def test_a_bank_rejoins_after_an_outage_and_repeats_its_stored_answer(pilot):
    north = pilot.bank("north", {"release_tick": 1})
    pilot.start()
    job = pilot.submit()
    north.logs("batch answered")
    north.kill()
    unsent = north.entries("answer")
    north.configure({"release_tick": 0})
    north.start()
    assert_sound(pilot, job)
    assert north.entries("answer")[: len(unsent)] == unsent


def test_a_bank_with_no_id_column_keeps_its_snapshot_and_its_job_through_a_restart(pilot):
    (pilot.root / "schema.toml").write_text(SCHEMA.replace('id = "id"\n', ""))
    north = pilot.bank("north", {"release_tick": 0.3})
    (north.folder / "data.csv").write_text(transactions("north", rows=100_000))
    pilot.start()
    job = pilot.submit()
    north.logs("batch answered")
    north.kill()
    north.configure({"release_tick": 0})
    north.start()
    assert_sound(pilot, job)
    assert [entry["folds_by"] for entry in north.entries("data")] == [""]


def test_a_connection_that_goes_dead_is_made_anew(pilot):
    proxy = pilot.proxy()
    pilot.coordinator.configure({"silence": 2})
    north = pilot.bank("north", PACED | {"proxy": f"127.0.0.1:{proxy.port}", "silence": 2})
    pilot.start()
    proxy.mute()
    assert_sound(pilot, pilot.submit())
    assert north.events("not connected", "silent for 2 s")


def test_a_round_does_not_wait_for_ever_and_a_bank_that_was_away_still_gets_the_model(pilot):
    south = pilot.bank("south", {"release_tick": 0.5})
    pilot.start()
    job = pilot.submit(quorum=2, deadline=3)
    south.logs("batch answered", times=2)
    south.kill()
    assert "south did not answer round" in pilot.finish(job)
    pilot.coordinator.stop()
    pilot.start_coordinator()
    south.start()
    pilot.settle(job)
    assert len(list((south.folder / "models" / job).iterdir())) == 1
    assert " 0 reserved" in south("participant", "status").stdout


def test_a_round_with_no_answers_fails_the_job_and_says_who_was_missing(pilot):
    banks = pilot.start({"release_tick": 0.5})
    job = pilot.submit(quorum=1, deadline=3)
    banks[0].logs("batch answered")
    for bank in banks:
        bank.kill()
    message = pilot.failure(job)
    assert "job failed" in message and all(f"{bank.name} did not answer round" in message for bank in banks)


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_a_job_resumes_from_its_journal_even_when_a_save_was_cut_short(pilot, ending):
    pilot.bank("east", {"release_tick": 0.1})
    banks = pilot.start()
    job = pilot.submit()
    banks[0].logs("batch answered", times=3)
    getattr(pilot.coordinator, ending)()
    folder = pilot.coordinator.folder / "state/jobs" / job
    os.truncate(folder / "rounds", (folder / "rounds").stat().st_size - 9)
    (folder / "ending.json.1.part").write_text('{"sta')
    (folder.parent / "never-saved").mkdir()
    pilot.start_coordinator()
    assert_sound(pilot, job)


@pytest.mark.parametrize("recipe", [{}, {"share": "coefficients"}, {"mechanism": "gaussian"}], ids=str)
def test_a_sweep_resumes_and_costs_no_more_than_its_plan(pilot, recipe):
    banks = pilot.start({"release_tick": 0.1, "policy.delta": 1e-8 if "mechanism" in recipe else 0})
    sweep = recipe | {"epsilon": [0.5, 2], "repeats": 2}
    planned = float(re.search(r"east +(\S+)", pilot.analyst("job", "plan", pilot.job_file(**sweep)).stdout)[1])
    job = pilot.submit(**sweep)
    banks[0].logs("batch answered", times=6)
    pilot.coordinator.kill()
    pilot.start_coordinator()
    assert_sound(pilot, job, epsilon=5, models=4)
    spent, most = map(
        float, re.search(r"(\S+) of at most (\S+) spent", banks[0]("participant", "status").stdout).groups()
    )
    assert spent <= most == planned <= 5


def test_two_coordinators_cannot_share_their_state(pilot):
    pilot.start_coordinator()
    assert "another coordinator is using" in pilot.coordinator.refusal("coordinator")


def start_with_little_disk(member, size):
    """No file of the member's may grow past `size`. Its log goes through a pipe, which has no such limit."""
    member.log.touch()
    member.start(stderr=subprocess.PIPE, restore_signals=False)  # Python ignores SIGXFSZ, so writes fail with an error.
    resource.prlimit(member.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def copy_log(process=member.process):
        with process.stderr, member.log.open("ab", buffering=0) as log:
            log.writelines(process.stderr)

    threading.Thread(target=copy_log).start()
    return lambda: resource.prlimit(member.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


def test_a_full_disk_at_a_bank_stops_its_answers_and_loses_nothing(pilot):
    north = pilot.start()[1]
    north.stop()
    free_space = start_with_little_disk(north, (north.folder / "ledger/audit.jsonl").stat().st_size + 5000)
    job = pilot.submit()
    north.logs("not connected", "File too large")
    assert "running" in pilot.analyst("job", "status", job).stdout
    journal = (pilot.coordinator.folder / "state/jobs" / job / "rounds").read_bytes()
    assert answers_in(journal)["north"] == sorted(entry["noised_answer"] for entry in north.entries("answer"))
    assert "File too large" not in pilot.coordinator.log.read_text()
    free_space()
    assert_sound(pilot, job)


def test_a_bank_with_no_room_for_a_receipt_stays_up(pilot):
    north = pilot.bank("north", {"release_tick": 0.1})
    pilot.start()
    job = pilot.submit()
    north.logs("batch answered", times=2)
    pilot.coordinator.stop()
    north.stop()
    north.configure({"release_tick": 0})
    free_space = start_with_little_disk(north, 100)
    pilot.start_coordinator()
    north.logs("receipt not saved", "File too large")
    free_space()
    assert_sound(pilot, job)


def test_a_full_disk_at_the_coordinator_holds_the_job_up_and_loses_nothing(pilot):
    pilot.start()
    pilot.coordinator.stop()
    free_space = start_with_little_disk(pilot.coordinator, 2000)
    pilot.coordinator.logs("listening", times=2)
    job = pilot.submit()
    pilot.coordinator.logs("job held up", "File too large")
    free_space()
    assert_sound(pilot, job)


def test_a_bank_dials_through_a_proxy_by_a_name_that_the_coordinator_does_not_bind(pilot):
    proxy = pilot.proxy("Proxy-Authorization: Basic " + base64.b64encode(b"north:sesame").decode())
    north = pilot.bank("north", {"coordinator": "hanse.invalid:7443", "proxy": f"127.0.0.1:{proxy.port}"})
    assert "407 Proxy Authentication Required" in north("participant", "check", status=1).stdout
    (north.folder / "proxy.secret").write_text("north:sesame\n")
    north.configure({"proxy_credentials": "proxy.secret"})
    pilot.start()
    assert_sound(pilot, pilot.submit())
    assert proxy.requests[-1].startswith("CONNECT hanse.invalid:7443 HTTP/1.1\r\n")


def test_provisioning_again_overwrites_no_key_and_renewal_needs_no_restart(pilot, hanse):
    north = pilot.start(PACED)[1]
    keys = {path: path.read_bytes() for path in pilot.root.rglob("*.key")}
    job = pilot.submit()
    hanse.refusal("certs", "create", "--out", pilot.authority)
    hanse.refusal("certs", "request", "north", "--out", north.folder)
    north.refusal("participant", "init")
    assert {path: path.read_bytes() for path in keys} == keys
    for member in (north, pilot.coordinator):
        hanse("certs", "renew", member.folder / f"{member.name}.crt", "--authority", pilot.authority)
        member.logs("certificates reloaded")
    assert_sound(pilot, job)
    assert_sound(pilot, pilot.submit())
    assert not north.events("not connected")


@pytest.mark.parametrize("offset", ["-1h", "+1h"])
def test_a_bank_needs_no_shared_clock(pilot, offset):
    north = pilot.start()[1]
    north.stop()
    north.start(env=clock(offset))
    assert_sound(pilot, pilot.submit())
    assert north.events("job ended")[0]["time"][:13] != pilot.coordinator.events("job ended")[0]["time"][:13]
