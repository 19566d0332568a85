"""Keyword options as a TOML file, which the native code reads with the same checks as any other."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import tomli_w

from hanse._core import Error

Option: TypeAlias = str | float | bool | os.PathLike[str] | Iterable[Any] | np.generic | None

_PATHS = {"out", "schema", "test", "results", "logs", "authority", "revocations", "receipts"}
_CELLS = {"positive", "missing", "only", "show"}  # These name cells, which a table may hold as numbers.


@contextlib.contextmanager
def settings_file(options: Mapping[str, Option]) -> Iterator[Path]:
    """None leaves an option at its default. An error names the option, and not this file."""
    given = {name: _plain(name, value) for name, value in options.items() if value is not None}
    with tempfile.NamedTemporaryFile(prefix="hanse-", suffix=".toml") as file:
        tomli_w.dump(given, file.file)
        file.flush()
        try:
            yield Path(file.name)
        except Error as error:
            error.args = (re.sub(rf"^{re.escape(file.name)}(, line \d+)?: ", "", str(error)),)
            raise


def _plain(name: str, value: object) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str | os.PathLike):
        return str(Path(value).absolute()) if name in _PATHS else os.fspath(value)
    if isinstance(value, int | float):
        return str(value) if name in _CELLS else value
    if isinstance(value, Mapping):
        return {str(key): _plain(name, each) for key, each in value.items()}
    if isinstance(value, Iterable):
        return [_plain(name, each) for each in value]
    raise TypeError(f"{name} holds a {type(value).__name__}: give text, a number, a path, a list or a dictionary")
