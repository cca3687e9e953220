"""One document of AQUAINT, AQUAINT-2 or Gigaword."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import dedent
from typing import Any

from .errors import SourceError
from .markup import Element, Record, text_in
from .splitting import check_unit, sentences, unwrap

TAGS = frozenset(
    {"DOC", "DOCNO", "DOCTYPE", "DATE_TIME", "HEADER", "BODY", "SLUG", "CATEGORY"}
    | {"HEADLINE", "DATELINE", "TEXT", "P", "ANNOTATION", "TRAILER"}
)
NOT_STORY = ("ANNOTATION", "TRAILER")
ID = re.compile(rb"""\A<DOC(?:\s[^<>]*?)?\sid\s*=\s*["']\s*([^"'<>\s]+)|<DOCNO>\s*([^<\s]+)""")
DAY = re.compile(r"(?<!\d)(\d{4})(\d\d)(\d\d)(?!\d)")
TIME = re.compile(r"(?<!\d)([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?")


@dataclass(frozen=True, kw_only=True)
class Article:
    """A document of a news archive. What the archive does not give is None.

    Attributes:
        date: The day in its id.
        time: The time of day in AQUAINT's `DATE_TIME`.
        paragraphs: The story, unwrapped, without notes to editors.
        type: In lower case, such as `story`, `advis` or `news story`.
    """

    id: str
    headline: str | None
    date: datetime.date | None
    paragraphs: list[str]
    time: datetime.time | None = None
    dateline: str | None = None
    type: str | None = None
    slug: str | None = None
    category: str | None = None

    def passages(self, unit: str = "sentences") -> list[dict[str, Any]]:
        """Its `sentences` or `paragraphs` for `Orderer`, each with `text`, `id`, `source`, `position` and `date`."""
        texts = sentences("\n\n".join(self.paragraphs)) if check_unit(unit) == "sentences" else self.paragraphs
        dated = {"date": self.date.isoformat()} if self.date else {}
        return [
            {"text": text, "id": f"{self.id}:{position}", "source": self.id, "position": position, **dated}
            for position, text in enumerate(texts)
        ]


def id_of(record: Record) -> str | None:
    """Found without parsing, so that unwanted documents cost little and damaged ones can be named."""
    found = ID.search(record.data)
    return (found[1] or found[2]).decode(errors="replace") if found else None


def parse_article(record: Record) -> Article:
    """Raises SourceError with the cause; the caller adds the place."""
    root, name = record.parse(TAGS), id_of(record)
    if name is None:
        raise SourceError("it has neither an id nor a DOCNO")
    if root.find(".//TEXT") is None and root.find(".//P") is not None:
        raise SourceError("its paragraphs are in no TEXT")
    fields = {
        tag: text_in(next(root.iter(tag), None))
        for tag in ("HEADLINE", "DATELINE", "DOCTYPE", "DATE_TIME", "SLUG", "CATEGORY")
    }
    clock = TIME.search(fields["DATE_TIME"] or "")
    return Article(
        id=name,
        headline=fields["HEADLINE"],
        date=_day(name),
        paragraphs=[paragraph for text in root.iter("TEXT") for paragraph in _paragraphs(text) if paragraph],
        time=datetime.time(int(clock[1]), int(clock[2]), int(clock[3] or 0)) if clock else None,
        dateline=fields["DATELINE"],
        type=(root.get("type") or fields["DOCTYPE"] or "").strip().lower() or None,
        slug=fields["SLUG"],
        category=fields["CATEGORY"],
    )


def _day(name: str) -> datetime.date | None:
    try:
        return datetime.date(*map(int, found.groups())) if (found := DAY.search(name)) else None
    except ValueError:
        return None


def _paragraphs(element: Element) -> Iterator[str]:
    loose = element.text or ""  # text that is in no P
    for child in element:
        if child.tag == "P" or child.find(".//P") is not None:
            yield from _unmarked(loose)
            yield from [unwrap(_story(child))] if child.tag == "P" else _paragraphs(child)
            loose = ""
        else:
            loose += _story(child)
        loose += child.tail or ""
    yield from _unmarked(loose)


def _story(element: Element) -> str:
    if element.tag in NOT_STORY:
        return " "
    return (element.text or "") + "".join(_story(child) + (child.tail or "") for child in element)


def _unmarked(text: str) -> list[str]:
    """Without P, lines are hard-wrapped, and a paragraph opens with an indent or after a blank line."""
    if not text or text.isspace():
        return []
    # A margin of spaces that every line shares is no indent.
    return [unwrap(part) for part in re.split(r"\n(?=\s)", text if "\n\t" in text else dedent(text))]
