"""Colours for probabilities, and a PNG of a matrix of them that is too large for a table."""

import base64
import struct
import zlib
from collections.abc import Sequence
from math import ceil, isnan

from .report_style import BLUE, ORANGE

LEVELS = 16
MAX_PIXELS = 300  # along a side


def shade(probability: float) -> bytes:
    """RGBA: orange at 0, clear at a half, blue at 1, and never so strong as to hide text."""
    lean = 0.0 if isnan(probability) else max(-1.0, min(1.0, 2 * probability - 1))
    return bytes([*(BLUE if lean > 0 else ORANGE), round(150 * abs(lean))])


def passages_per_pixel(size: int) -> int:
    return ceil(size / MAX_PIXELS)


def data_uri(matrix: Sequence[Sequence[float]]) -> str:
    """A square matrix as an image. In a large one, a pixel is the mean of a block of cells."""
    step = passages_per_pixel(len(matrix))
    starts = range(0, len(matrix), step)
    lines = bytearray()
    for top in starts:
        means = [sum(column) / len(column) for column in zip(*matrix[top : top + step], strict=True)]
        lines.append(0)  # PNG's "no filter"
        lines.extend(_level(means[left : left + step]) for left in starts)
    palette = [shade(level / LEVELS) for level in range(LEVELS + 1)]
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", len(starts), len(starts), 8, 3, 0, 0, 0),  # a byte a pixel, from a palette
        b"PLTE" + b"".join(colour[:3] for colour in palette),
        b"tRNS" + bytes(colour[3] for colour in palette),
        b"IDAT" + zlib.compress(lines),
        b"IEND",
    ]
    png = b"".join(struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return "data:image/png;base64," + base64.b64encode(b"\x89PNG\r\n\x1a\n" + png).decode()


def _level(cells: Sequence[float]) -> int:
    mean = sum(cells) / len(cells)
    return round(LEVELS * (0.5 if isnan(mean) else max(0.0, min(1.0, mean))))
