"""The commands that README.md and the pages under docs/ show.

An indented block or an `sh` block holds commands. Anything else goes in a block fenced with its own language.
"""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = {path.stem: path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
INDENTED = re.compile(r"(?<=\n\n)    \S.*\n(?:    .*\n)*")
PROGRAM = re.compile(
    r"(\w+=\S+ )*((build/)?hanse|sudo|pip|python3?|pytest(-3)?|cpack|cmake|\./run|tests/\S+|\w+\.(py|sh)) "
)


def blocks(page: str, language: str) -> list[str]:
    return [text for kind, text in FENCED.findall(PAGES[page]) if kind == language]


def block(page: str, containing: str) -> str:
    return next(text for _, text in FENCED.findall(PAGES[page]) if containing in text)


def displayed(page: str) -> list[str]:
    """The commands in indented and `sh` blocks, in order. A line that is indented further continues the one before."""
    text = FENCED.sub(lambda found: re.sub(r"(?m)^(?=.)", "    ", found[2]) if found[1] == "sh" else "", PAGES[page])
    lines = [line for run in INDENTED.findall(text) for line in re.findall(r"    (\S.*(?:\n     .*)*)", run)]
    return [re.sub(r" +# .*", "", line) for line in lines]


def mentioned(page: str) -> list[str]:
    """The commands inside sentences and tables."""
    spans = re.findall(r"`([^`]+)`", FENCED.sub("", PAGES[page]))
    return [" ".join(span.split()) for span in spans if PROGRAM.match(span)]
