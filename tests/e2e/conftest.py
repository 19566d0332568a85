"""The fixture that runs a consortium of real processes."""

import contextlib

import pytest
from pilot import Pilot


@pytest.fixture
def pilot(hanse, tmp_path):
    with contextlib.closing(Pilot(hanse, tmp_path)) as consortium:
        yield consortium
