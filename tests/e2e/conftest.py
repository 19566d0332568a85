"""The fixture that runs a consortium of real processes, and the faults that are known."""

import contextlib
import re

import pytest
from pilot import Pilot

KNOWN_FAULTS = {
    "control characters reach the terminal": r"terminal_raw\[(schema|si|fit|evaluate\]|sa|cas|profile\]|ex|rec)"
    r"|nor_in_a_refusal\[(si|fit)|keeps_names_as_text",
    "files that belong together are written one by one": r"fetched_report_is_whole"
    r"|(full_disk_leaves|ctrl_c_leaves).*\[(fit|certs|experiment (cascade|self))",
    "what comes from a simulation's model is readable by all": r"owner_only\[(export|card)",
    "standard output is not checked at exit": r"cannot_be_written.*\[(schema|evaluate|audit)",
}


def pytest_collection_modifyitems(items):
    for item in items:
        for fault, tests in KNOWN_FAULTS.items():
            if re.search(tests, item.name):
                item.add_marker(pytest.mark.xfail(reason=fault))


@pytest.fixture
def pilot(hanse, tmp_path):
    with contextlib.closing(Pilot(hanse, tmp_path)) as consortium:
        yield consortium
