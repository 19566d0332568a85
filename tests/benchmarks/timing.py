"""How long a call or a command takes."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple


class Seconds(NamedTuple):
    wall: float
    cpu: float


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def timed(work: Callable[..., object], *arguments: object) -> Seconds:
    """The CPU time is that of this process and of the commands that it waits for."""

    def cpu_so_far() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    wall, cpu = time.perf_counter(), cpu_so_far()
    work(*arguments)
    return Seconds(time.perf_counter() - wall, cpu_so_far() - cpu)


def measure(command: Sequence[object], **options: Any) -> Usage:
    """Drops the command's output, and exits with its message if it fails. The options are those of subprocess.Popen."""
    words = list(map(str, command))
    with tempfile.TemporaryFile() as messages:
        start = time.perf_counter()
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=messages, **options) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            messages.seek(0)
            sys.exit(f"failed: {' '.join(words)}\n{messages.read().decode(errors='replace')}")
    return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
