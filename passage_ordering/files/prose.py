"""Tells where sentences end, and whether line breaks are only hard wraps."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the same files, under the names that they have in a checkout
    from dataset_scripts import splitting
else:
    from ..dataset_scripts import splitting

# A closing mark, then perhaps quotes, brackets, emphasis or a citation.
ENDING = re.compile(r"""[.!?:…\u3002\uff01\uff1f\u061f\u0964](?:["'”’»」』)\]*_\s]|\[\d+)*$""")
WIDTHS = range(20, 161)  # at which people wrap


def ends_sentence(line: str) -> bool:
    return bool(ENDING.search(line.rstrip()[-40:]))


def unwrap(lines: Sequence[str]) -> str:
    return lines[0] if len(lines) == 1 else " ".join(line.strip() for line in lines if line.strip())


def sentences(text: str) -> list[str]:
    """Slices of `text` that add up to it. The splitter evens out spaces, so only its lengths are used."""
    cuts = [0]
    for sentence in splitting.sentences(text)[:-1]:
        missing, end = len("".join(sentence.split())), cuts[-1]
        while missing and end < len(text):
            end, missing = end + missing, missing - len("".join(text[end : end + missing].split()))
        cuts.append(end)
    cuts = [cut for cut in cuts[1:] if text[cut : cut + 1].isspace() or not text[cut - 1].isascii()]  # not in a word
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)]) if start < end]


def is_wrapped(paragraphs: Sequence[Sequence[str]]) -> bool:
    """Whether nearly all line breaks within these paragraphs cut a sentence, or half do and the lines are full.

    A missing full stop does not show a cut: titles and notes have none. It takes two more signs, of three: the
    line is full, the next opens in lower case, and the paragraph does end with a full stop.
    """
    width, full, cuts = _width(paragraphs), [], []
    for lines in paragraphs:
        for line, following in pairwise(lines):
            full.append(_is_full(line, following, width))
            signs = full[-1] + following.lstrip()[:1].islower() + ends_sentence(lines[-1])
            cuts.append(signs >= 2 and not ends_sentence(line))
    if not cuts or not any(ends_sentence(lines[-1]) for lines in paragraphs):
        return False
    return fmean(cuts) >= (0.5 if fmean(full) >= 0.8 else 0.8)


def is_running_prose(lines: Sequence[str]) -> bool:
    """Whether these are one hard-wrapped paragraph, in which sentences start in the middle of lines."""
    width = _width([lines])
    return (
        all(_is_full(line, following, width) for line, following in pairwise(lines))
        and is_wrapped([lines])
        and any(len(sentences(line)) > 1 for line in lines)
    )


def _width(paragraphs: Sequence[Sequence[str]]) -> int:
    """The longest line, but for those that are one word, such as an address, which cannot be wrapped."""
    return max((len(line) for lines in paragraphs for line in lines if " " in line.strip()), default=0)


def _is_full(line: str, following: str, width: int) -> bool:
    return width in WIDTHS and len(line) + 1 + len(following.split(None, 1)[0]) > 0.85 * width
