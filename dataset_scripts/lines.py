"""Text from bytes, as a stream, in the encodings that people save files in."""

import codecs
import io
import json
from collections.abc import Iterator
from typing import IO, Any

from .errors import SourceError

BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
RESAVE = "Save it as UTF-8 text."


class _Borrowed(io.RawIOBase):
    """Reads a stream without owning it, and without waiting for more than has arrived."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.take = getattr(stream, "read1", stream.read)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.take(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def buffered(stream: IO[bytes]) -> io.BufferedReader:
    """A reader that can `peek`. Closing it leaves `stream` open."""
    return io.BufferedReader(_Borrowed(stream), 1 << 16)


def encoding_of(head: bytes) -> str:
    """Go by the byte-order mark. Without one, UTF-16 shows in a zero at every other byte."""
    for mark, encoding in BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[:200:2], head[1:200:2]
    for encoding, low, high in (("utf-16-le", even, odd), ("utf-16-be", odd, even)):
        if len(high) > 1 and high.count(0) > len(high) / 2 and low.count(0) <= len(low) / 20:
            return encoding
    return "utf-8-sig"


def scan_lines(stream: IO[bytes], name: str, longest: int = -1) -> Iterator[tuple[int, str | SourceError]]:
    """Numbered lines without their ends. An error stands in for a line that is not text, or is over `longest`."""
    binary = buffered(stream)
    encoding = encoding_of(binary.peek(4))
    text = io.TextIOWrapper(binary, encoding, "surrogateescape" if encoding == "utf-8-sig" else "surrogatepass")
    number = 0
    try:
        while line := text.readline(longest):
            number += 1
            if "\0" in line:
                yield number, SourceError(f"{name}, line {number}: this is binary data, not text. {RESAVE}")
            elif len(line) == longest and not line.endswith("\n"):
                yield number, SourceError(f"{name}, line {number}: the limit is {longest:,} characters. Split it.")
            else:
                yield number, _repair(line.removesuffix("\n"), name, number)
            while len(line) == longest and not line.endswith("\n"):
                line = text.readline(longest)
    except UnicodeError:
        yield number + 1, SourceError(f"{name}, line {number + 1} and any after it: the encoding is unknown. {RESAVE}")


def decode_lines(stream: IO[bytes], name: str) -> Iterator[tuple[int, str]]:
    """Numbered lines without their ends. The first that is not text stops the reading."""
    for number, line in scan_lines(stream, name):
        if isinstance(line, SourceError):
            raise line
        yield number, line


def _repair(line: str, name: str, number: int) -> str | SourceError:
    """A line that is not UTF-8 is read as Windows-1252."""
    try:
        line.encode()
    except UnicodeEncodeError:
        try:
            return line.encode(errors="surrogateescape").decode("cp1252")
        except UnicodeError:
            return SourceError(f"{name}, line {number}: the encoding is unknown, or this is binary data. {RESAVE}")
    return line


def parse_json(text: str) -> Any:
    """Raises SourceError with the cause; the caller adds the place."""
    try:
        return json.loads(text)
    except RecursionError:
        raise SourceError("the JSON is nested too deeply") from None
    except ValueError as error:
        raise SourceError(f"this is not valid JSON ({getattr(error, 'msg', error)})") from error
