"""Each peer that must not be served gets a clear refusal, and the other banks' job goes on."""

import signal
import socket
import ssl
import struct

import pytest
from pilot import SCHEMA, clock
from wire import PATIENCE, RawMember, frame, message

JOIN, LIST_JOBS = 1, 11


@pytest.fixture
def west(pilot):
    """A fourth bank, while the other three run a job that must finish."""
    pilot.coordinator.configure({"silence": 2})
    bank = pilot.bank("west")
    pilot.start({"release_tick": 0.05})
    job = pilot.submit()
    yield bank
    assert "east, north, south took part" in pilot.finish(job)


def connection_check(bank):
    return next(line for line in bank("participant", "check", status=1).stdout.splitlines() if " connection: " in line)


def test_no_certificate(pilot, west):
    with RawMember(pilot.port, None) as stranger, pytest.raises(ssl.SSLError, match="certificate required"):
        stranger.farewell()
    pilot.coordinator.logs("connection refused", "did not return a certificate")


def test_an_older_tls(pilot, west):
    with pytest.raises(ssl.SSLError, match="protocol version"):
        RawMember(pilot.port, west.folder, ssl.TLSVersion.TLSv1_2)


def test_an_expired_certificate(pilot, west, hanse):
    (west.folder / "west.crt").unlink()
    hanse("certs", "sign", west.folder / "west.csr", "--days", 1, "--authority", pilot.authority, env=clock("-3d"))
    assert "certificate expired" in connection_check(west)
    pilot.coordinator.logs("connection refused", "the certificate of west expired")


def test_a_foreign_certificate(pilot, west, hanse):
    other = pilot.root / "other"
    hanse("certs", "create", "--out", other)
    (west.folder / "west.crt").unlink()
    hanse("certs", "sign", west.folder / "west.csr", "--authority", other)
    with RawMember(pilot.port, west.folder) as stranger, pytest.raises(ssl.SSLError, match="unknown ca"):
        stranger.farewell()
    pilot.coordinator.logs("connection refused", "is foreign")
    west.configure({"certificates.authority": str(other / "authority.crt"), "certificates.revocations": None})
    assert "is foreign" in connection_check(west)


def test_a_revoked_bank_is_dropped_without_a_restart_and_left_out_of_later_jobs(pilot, west, hanse):
    west.start()
    pilot.coordinator.logs("bank joined", "west")
    hanse("certs", "revoke", "west", "--authority", pilot.authority)
    west.logs("not connected", "the certificate of west is revoked")
    assert "certificate revoked" in connection_check(west)
    assert "west" not in pilot.analyst("job", "plan", pilot.job_file()).stdout


def test_the_wrong_role(pilot, west):
    with RawMember(pilot.port, west.folder) as bank:
        assert "west has the role bank" in bank.farewell(message(LIST_JOBS, bytes(8)))
    with RawMember(pilot.port, pilot.analyst.folder) as analyst:
        analyst.socket.sendall(message(JOIN, bytes(41)))
        pilot.coordinator.logs("request refused", "ada has the role analyst")
    with RawMember(pilot.port, pilot.coordinator.folder) as coordinator:
        assert "only banks and analysts connect" in coordinator.farewell()
    assert "needs the role analyst" in west.refusal("job", "status")


def test_a_second_connection_under_one_name(pilot, west):
    north = pilot.banks["north"]
    twin = {"certificates.key": "../north/north.key", "certificates.certificate": "../north/north.crt"}
    west.configure(twin | {"ledger.folder": "second"})
    west("participant", "init")
    west.start()
    west.logs("not connected", "north is connected already")
    assert not north.events("not connected")


def test_another_schema(pilot, west):
    (west.folder / "own.toml").write_text(SCHEMA.replace('"web", "shop"', '"shop", "web"'))
    west.configure({"schema": "own.toml"})
    assert "use the agreed schema file" in connection_check(west)


@pytest.mark.parametrize(
    ("sent", "reason"),
    [
        (message(JOIN, version=2), "protocol version 2 was sent"),
        (struct.pack(">BI", 0, 2**32 - 1), "a frame of 4294967295 bytes is over the limit"),
        (frame(b"", kind=9), "unknown kind 9"),
        (message(JOIN, struct.pack("<Q", 2**40)), "a length exceeds the bytes that follow it"),
        (message(JOIN, bytes(41))[:20], "silent for 2 s"),
    ],
    ids=["wrong version", "oversized frame", "unknown frame", "hostile length", "stall in a frame"],
)
def test_bad_bytes(pilot, west, sent, reason):
    with RawMember(pilot.port, west.folder) as bank:
        assert reason in bank.farewell(sent)


def test_a_cut_frame(pilot, west):
    with RawMember(pilot.port, west.folder) as bank:
        bank.socket.sendall(message(JOIN, bytes(41))[:20])
    pilot.coordinator.logs("connection closed", "ended in the middle of a frame")


def test_a_stall_in_the_handshake(pilot, west):
    with socket.create_connection(("127.0.0.1", pilot.port), PATIENCE) as idle:
        assert idle.recv(1) == b""
    pilot.coordinator.logs("connection refused", "silent for 2 s")


def test_a_bank_that_stalls_in_a_job_is_left_out_and_the_report_says_so(pilot):
    south = pilot.bank("south", {"release_tick": 0.1})
    pilot.start()
    job = pilot.submit(quorum=2, deadline=3)
    south.logs("batch answered", times=2)
    south.process.send_signal(signal.SIGSTOP)
    assert "south did not answer round" in pilot.finish(job)
    report = pilot.get(f"/jobs/{job}/report.html")
    assert "<b>south</b>: did not answer round" in report and "left early" in report
