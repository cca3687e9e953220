"""Reads passages from files as people save them, and writes them back in the same form."""

from pathlib import Path
from typing import Any

from .detection import open_form
from .form import Options
from .text import UNITS, lay_out

__all__ = ["UNITS", "read_passages", "split_text"]


def read_passages(path: str | Path, unit: str | None = None) -> list[Any]:
    """The passages of a file that holds one document: strings, or dicts with `text` where there are other fields.

    Raises:
        InputError: The file cannot be read, has a bad row, or holds several documents.
    """
    with open_form(path, Options(unit=unit)) as form:
        return form.only_entry().passages


def split_text(text: str, unit: str | None = None) -> list[str]:
    """Cut a text into passages, by one of `UNITS` or by the one that it looks to be written in.

    A list's markers and a Markdown title are not part of any passage. `unit="lines"` takes each line as it stands.
    """
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return [piece.text for piece in lay_out(lines, unit, "The text").pieces]
