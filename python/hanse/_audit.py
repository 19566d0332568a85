"""An auditor's check of a bank's log."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from hanse import _core
from hanse._tables import File


@dataclass(frozen=True, repr=False)
class Audit:
    """What an intact log shows. `spent` and `budget` are epsilon at `delta`."""

    bank: str
    spent: float
    budget: float
    delta: float
    checked: list[str]
    unchecked: list[str]
    """What the evidence was not enough for, and what would be."""
    notes: list[str]
    summary: str
    _evidence: _core.Evidence

    def statement(self) -> str:
        """Verifies the log again, and returns its printable statement as one HTML page."""
        return self._evidence.statement()

    def __repr__(self) -> str:
        return self.summary


def verify_audit(
    log: File, *, authority: File | None = None, revocations: File | None = None, receipts: File | Sequence[File] = ()
) -> Audit:
    """Checks a log's chain, signatures and spending, and raises hanse.Error unless it is intact."""
    files = [receipts] if isinstance(receipts, str | os.PathLike) else receipts
    evidence = _core.Evidence(log, authority, revocations, files)
    return Audit(**evidence.verify(), _evidence=evidence)
