"""The introductions of Wikipedia articles."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, takewhile

from .builder import OrderingBuilder
from .documents import Broken, Document, Ignored, Item, at_least_two, text_id
from .errors import SourceError
from .records import TABLES, Record, Rows, convert_rows, json_rows, read_rows
from .sources import Member
from .splitting import BLANK_LINE, unwrap

DOC_TAG = re.compile(r'<doc id="([^"]*)"')
WIKITEXT_TITLE = re.compile(r"= ([^=].*) =")
HEADING_WORDS = 8


class Wikipedia(OrderingBuilder):
    TITLE = "Wikipedia"
    ABOUT = (
        "The paragraphs of Wikipedia introductions, where there are two or more. In sources that do not mark "
        f"headings, an introduction ends at the first later line of at most {HEADING_WORDS} words."
    )
    CREDIT = (
        "Wikipedia's contributors. The ordering benchmark is by Calizzano, Ostendorff and Rehm (2021), and WikiText "
        "by Merity et al. (2016)."
    )
    TERMS = "CC BY-SA."
    LAYOUTS = "JSON Lines with an `Introduction`, WikiText, WikiExtractor's output, or Parquet of wikimedia/wikipedia."
    HOW_TO_GET = "The published splits are in the Google Drive file linked from github.com/airKlizz/passage-ordering."
    HUB_FILES = ("Salesforce/wikitext", ["wikitext-103-raw-v1/*.parquet"])

    def read(self, member: Member) -> Iterator[Item]:
        if member.path.suffix in TABLES:
            yield from _read_table(read_rows(member, ["Introduction", "text"]), member.split)
            return
        if member.path.suffix not in ("", ".txt", ".raw", ".tokens", ".xml"):
            yield Ignored(member.name)
            return
        lines = member.lines()
        first = next(((number, line) for number, line in lines if line.strip()), (1, ""))
        opening, lines = first[1].strip(), chain([first], lines)
        if DOC_TAG.match(opening):
            yield from _read_extractor(lines, member.name)
        elif WIKITEXT_TITLE.fullmatch(opening):
            yield from _read_wikitext((line for _, line in lines), member.split)
        elif opening.startswith("{"):  # WikiExtractor's --json
            yield from _read_table(json_rows(lines, member.name), member.split)
        else:
            yield Ignored(member.name)


def _read_table(rows: Rows, split: str | None) -> Iterator[Item]:
    first = next(rows, None)
    if first is None:
        return
    rows, row = chain([first], rows), first[1]
    if isinstance(row, dict) and list(row) == ["text"] and "\n" not in str(row["text"]).strip():
        yield from _read_wikitext(_wikitext_lines(rows), split)  # on the Hub, a line a row
    else:
        yield from convert_rows(rows, lambda record: _from_record(record, split))


def _wikitext_lines(rows: Rows) -> Iterator[str]:
    for where, row in rows:
        if not isinstance(row, dict) or not isinstance(row.get("text"), str):
            raise SourceError(f"{where}: a row of WikiText needs a `text`. Download the file again.")
        yield row["text"]


def _from_record(record: Record, split: str | None) -> Item:
    text = record.text("Introduction", "text")
    name = record.identifier("id", "title") or text_id(text)
    if record.find("Introduction") is None:  # a whole article; the Hub calls all of Wikipedia "train"
        return _introduction(name, text.split("\n"), record.identifier("title"))
    return at_least_two(Document(name, [unwrap(part) for part in BLANK_LINE.split(text) if part.strip()], split))


def _introduction(name: str, lines: Iterable[str], title: str) -> Item:
    """The lines before the first that is short enough to be a heading."""
    filled = [unwrap(line) for line in lines if line.strip()]
    if filled[:1] == [title]:
        del filled[0]
    rest = takewhile(lambda line: len(line.split()) > HEADING_WORDS, filled[1:])
    return at_least_two(Document(name, [*filled[:1], *rest]))


def _read_extractor(lines: Iterator[tuple[int, str]], name: str) -> Iterator[Item]:
    """`<doc id=...>`, the title, a paragraph or a heading a line, `</doc>`."""
    opened: tuple[int, str] | None = None
    body: list[str] = []
    for number, line in chain(lines, [(0, '<doc id=""')]):  # the last one shows up an unclosed document
        if tag := DOC_TAG.match(line):
            if opened:
                yield Broken(f"{name}, line {opened[0]}: this <doc> is never closed")
            opened, body = (number, tag[1]), []
        elif line.strip() == "</doc>" and opened:
            yield _introduction(opened[1], body[1:], "")
            opened = None
        elif opened:
            body.append(line)
        elif line.strip():
            yield Broken(f"{name}, line {number}: this text is outside any <doc>")


def _with_gaps(lines: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Each line that is not blank, with the number of blank ones after it."""
    last, gap = "", 0
    for line in map(str.strip, lines):
        if line and last:
            yield last, gap
        last, gap = (line, 0) if line else (last, gap + 1)
    if last:
        yield last, gap


def _read_wikitext(lines: Iterable[str], split: str | None) -> Iterator[Item]:
    """` = Title = `, then paragraphs up to the first ` = = Heading = = `."""
    article: Document | None = None
    title_gap, in_introduction = None, False
    for line, gap in _with_gaps(lines):
        title = WIKITEXT_TITLE.fullmatch(line)
        # The remains of a formula can look like a title, but lack the blank lines that follow one.
        if title and gap >= (title_gap := max(gap, 1) if title_gap is None else title_gap):
            if article:
                yield at_least_two(article)
            article, in_introduction = Document(_detokenize(title[1]), [], split), True
        elif line.startswith("= ="):
            in_introduction = False
        elif article and in_introduction:
            article.passages.append(_detokenize(line))
    if article:
        yield at_least_two(article)


def _detokenize(text: str) -> str:
    """Undo WikiText's marks and its spaces around punctuation."""
    text = re.sub(r" @([-,.])@ ", r"\1", text)
    text = re.sub(r'" (.*?) "', r'"\1"', text)
    return re.sub(r" (?=[,.;:!?%)\]](?:\W|$)|'(?:s|t|re|ve|ll|d|m)\b)|(?<=[(\[$]) ", "", text)
