"""The fixture that runs the built program."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Hanse:
    path: Path

    def __call__(self, *arguments: object, status: int = 0, **options: Any) -> subprocess.CompletedProcess[str]:
        """Runs one command to its end and asserts its exit status. The options are those of subprocess.run."""
        options.setdefault("timeout", 300)
        done = subprocess.run(self.command(*arguments), capture_output=True, text=True, **options)
        assert done.returncode == status, f"exit status {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def refusal(self, *arguments: object, **options: Any) -> str:
        """Runs a command that must fail, and returns its message."""
        return self(*arguments, status=1, **options).stderr

    def command(self, *arguments: object) -> list[str]:
        """The command line, for subprocess.Popen."""
        return [str(self.path), *map(str, arguments)]


@pytest.fixture(scope="session")
def hanse() -> Hanse:
    """build/hanse, or the program that the HANSE variable names."""
    path = Path(os.environ.get("HANSE", ROOT / "build" / "hanse")).resolve()
    assert path.is_file(), f"{path} is missing: run ./run build"
    return Hanse(path)
