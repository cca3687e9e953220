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


def decode_lines(stream: IO[bytes], name: str) -> Iterator[tuple[int, str]]:
    """Numbered lines without their ends. A line that is not UTF-8 is read as Windows-1252."""
    binary = buffered(stream)
    head = binary.peek(4)
    encoding = next((encoding for mark, encoding in BYTE_ORDER_MARKS if head.startswith(mark)), "utf-8-sig")
    done = 0
    try:
        for line in io.TextIOWrapper(binary, encoding=encoding, errors="surrogateescape"):
            if "\0" in line:
                raise SourceError(f"{name}, line {done + 1}: this is binary data, not text. Save it as UTF-8 text.")
            text = _repair(line.removesuffix("\n"))
            done += 1
            yield done, text
    except UnicodeError as error:
        raise SourceError(f"{name}, near line {done + 1}: the encoding is unknown. Save it as UTF-8 text.") from error


def _repair(line: str) -> str:
    try:
        line.encode()
    except UnicodeEncodeError:
        return line.encode(errors="surrogateescape").decode("cp1252")
    return line


def parse_json(text: str) -> Any:
    """Raises SourceError with the cause; the caller adds the place."""
    try:
        return json.loads(text)
    except RecursionError:
        raise SourceError("the JSON is nested too deeply") from None
    except ValueError as error:
        raise SourceError(f"this is not valid JSON ({getattr(error, 'msg', error)})") from error
