"""Cuts running text into sentences or paragraphs."""

import re

import sentencex

from .errors import SourceError

UNITS = ("sentences", "paragraphs")
BLANK_LINE = re.compile(r"\n\s*\n")


def check_unit(unit: str) -> str:
    """One of `UNITS`. The singular is taken too."""
    if (plural := str(unit).removesuffix("s") + "s") not in UNITS:
        raise SourceError(f"unit is {unit!r}. Use one of: {', '.join(UNITS)}.")
    return plural


def unwrap(text: str) -> str:
    return " ".join(text.split())


def paragraphs(text: str) -> list[str]:
    """Blank lines divide paragraphs. In a text that has none, each line is one."""
    text = text.replace("\r\n", "\n").strip()
    parts = BLANK_LINE.split(text) if BLANK_LINE.search(text) else text.split("\n")
    return [unwrap(part) for part in parts if part.strip()]


def sentences(text: str, language: str = "en") -> list[str]:
    """A single line break is taken for a hard wrap; a blank line always ends a sentence."""
    blocks = BLANK_LINE.split(text.encode(errors="replace").decode())
    return [part.strip() for block in blocks for part in sentencex.segment(language, unwrap(block)) if part.strip()]
