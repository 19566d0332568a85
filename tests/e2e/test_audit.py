"""`hanse audit` on a stored log of version 1, which must stay readable, and the format as docs/audit.md gives it."""

import hashlib
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

STORED = Path(__file__).resolve().parent.parent / "fuzz" / "seeds" / "log"


@pytest.fixture
def log(tmp_path):
    return Path(shutil.copy(STORED / "audit.jsonl", tmp_path))


def test_an_outsider_can_check_chain_and_seals_with_openssl(log, tmp_path):
    previous, seals = "0" * 64, 0
    for line in log.read_bytes().splitlines():
        entry = json.loads(line)
        assert entry["previous"] == previous
        if entry["type"] == "certificate":
            (tmp_path / "bank.crt").write_text(entry["chain"])
        if entry["type"] == "seal":
            (tmp_path / "signature").write_bytes(bytes.fromhex(entry["signature"]))
            text = f"hanse receipt 1\nbank\nalpha\n{entry['line'] - 1}\n{previous}\n{entry['time']}\n"
            (tmp_path / "text").write_text(text)
            verify = "openssl pkeyutl -verify -certin -inkey bank.crt -rawin -digest sha256 -in text -sigfile signature"
            subprocess.run(verify.split(), check=True, capture_output=True, cwd=tmp_path)
            seals += 1
        previous = hashlib.sha256(line).hexdigest()
    assert seals > 1


def test_verify_needs_only_the_log_and_notices_its_last_line_gone(hanse, log):
    assert "Not checked" in hanse("audit", "verify", log).stdout
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:-1]))
    assert "no signature covers" in hanse.refusal("audit", "verify", log)


def test_verify_heeds_the_receipts_and_the_authority_that_are_named(hanse, log, tmp_path):
    receipts = STORED / "receipts.jsonl"
    assert "the coordinator signed" in hanse("audit", "verify", log, "--receipts", receipts).stdout
    hanse("certs", "create", "--out", tmp_path / "other")
    assert "foreign" in hanse.refusal("audit", "verify", log, "--authority", tmp_path / "other" / "authority.crt")
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:4]))
    assert "cut off" in hanse.refusal("audit", "verify", log, "--receipts", receipts)


def test_a_statement_is_written_only_for_an_intact_log_and_replaces_nothing_unasked(hanse, log, tmp_path):
    page = tmp_path / "statement.html"
    hanse("audit", "report", log, "--out", page)
    assert "First shared model" in page.read_text()
    assert "already exists" in hanse.refusal("audit", "report", log, "--out", page)
    page.unlink()
    log.write_text(log.read_text().replace('"epsilon":0.5', '"epsilon":0.1'))
    assert "not intact" in hanse.refusal("audit", "report", log, "--out", page)
    assert not page.exists()


def test_an_attack_passes_the_gate_and_its_page_shows_the_same_bounds(hanse, tmp_path):
    text = hanse("audit", "attack", "--epsilon", 2, "--trials", 200, "--seed", 1, cwd=tmp_path).stdout
    cases = re.findall(r"(laplace|gaussian) +(row|customer) +([\d.]+) +2\.0000 .* within", text)
    assert f"No violation in {len(cases)} cases" in text and len({case[:2] for case in cases}) == 4
    page = (tmp_path / "attack.html").read_text()
    assert "No violation" in page and all(f">{bound}<" in page for *_, bound in cases)
