"""Progress in a terminal or a notebook, and pages in a notebook."""

import contextlib
import html
import sys
import time
from collections.abc import Callable, Iterator
from typing import TypeAlias

Progress: TypeAlias = bool | Callable[[str], object] | None


@contextlib.contextmanager
def shown(progress: Progress) -> Iterator[Callable[[str], object] | None]:
    """None shows each stage on one line where somebody is looking, and erases the line at the end."""
    if callable(progress):
        yield progress
        return
    in_notebook = type(sys.stdout).__module__.startswith("ipykernel")
    if not (in_notebook or sys.stderr.isatty() if progress is None else progress):
        yield None
        return
    stream = sys.stdout if in_notebook else sys.stderr  # A notebook shows standard error in red.
    start = time.monotonic()
    width = 0

    def show(stage: str) -> None:
        nonlocal width
        line = f"{time.monotonic() - start:.0f} s  {stage}"
        print(f"\r{line:{width}}", end="", file=stream, flush=True)
        width = max(width, len(line))

    try:
        yield show
    finally:
        print(f"\r{'':{width}}\r", end="", file=stream, flush=True)


def framed(page: str) -> str:
    """A whole page inside a notebook, where its styles and scripts reach nothing else."""
    return (
        f'<iframe srcdoc="{html.escape(page)}" sandbox="allow-scripts" title="Hanse report" '
        'style="width: 100%; height: 900px; border: 0"></iframe>'
    )
