"""A text file as a stream of lines, whose opening can be looked at first."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice

from modeling_bart_pointer import InputError

from ..text_files import lines as decoding
from .form import no_passages

MAX_CHARACTERS = 50_000_000  # of a line, a cell, and a file that is read whole
HEAD = 100  # lines
CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
SIGNATURES = {
    b"%PDF-": "a PDF",
    b"{\\rtf": "rich text",
    b"PK\x03\x04": "a binary Office file or a zip archive",
    b"\xd0\xcf\x11\xe0": "a binary Office file",
    b"\x1f\x8b": "a binary gzip archive",
}

Line = tuple[int, str | InputError]


class Source:
    """`head` has the first lines that are text and not blank. `lines` gives every line, once."""

    def __init__(self, binary: io.BufferedReader, name: str, suffix: str) -> None:
        self.name, self.suffix = name, suffix
        start = binary.peek(4)
        for signature, kind in SIGNATURES.items():
            if start.startswith(signature):
                raise InputError(f"{name} is {kind}, not plain text. Save what it holds as text, CSV or JSON.")
        self.newline = "\r\n" if b"\r\n" in start.replace(b"\0", b"") else "\n"
        self.plain_utf8 = _is_plain_utf8(start)

        scanned = decoding.scan_lines(binary, name, MAX_CHARACTERS)
        lines: Iterator[Line] = ((n, line if isinstance(line, str) else InputError(str(line))) for n, line in scanned)
        lines = dropwhile(lambda pair: isinstance(pair[1], str) and not pair[1].strip(), lines)
        first = next(lines, None)
        if first is None:
            raise no_passages(name)
        if isinstance(first[1], InputError) and suffix not in (".jsonl", ".ndjson"):
            raise first[1]
        opening = [first, *islice(lines, HEAD - 1)]
        self.head = [(number, line) for number, line in opening if isinstance(line, str) and line.strip()]
        self.lines = chain(opening, lines)

        errors = [line for _, line in opening if isinstance(line, InputError)]
        if len(errors) > len(self.head):
            raise errors[0]
        sample = "".join(line[:1000] for _, line in self.head)
        if len(CONTROL.findall(sample)) > max(2, len(sample) / 20):
            raise InputError(f"{name} is binary data, not text. Save it as UTF-8 text.")

    def whole(self) -> Iterator[str]:
        """The lines of a form that cannot spare any, and is held in memory."""
        size = 0
        for _, line in self.lines:
            if isinstance(line, InputError):
                raise line
            size += len(line) + 1
            if size > MAX_CHARACTERS:
                raise InputError(
                    f"{self.name} is too large: the limit is {MAX_CHARACTERS:,} characters. "
                    "For many documents use JSON Lines, which has no limit."
                )
            yield line


def _is_plain_utf8(start: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(start)
    except UnicodeError:
        return False
    return not start.startswith(codecs.BOM_UTF8) and b"\0" not in start
