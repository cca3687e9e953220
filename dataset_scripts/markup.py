"""Cuts a stream of SGML or XML into records, and parses each alone.

So damage in one record cannot reach another, memory stays flat, and the parser is never shown a DTD.
"""

import html
import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from html.entities import html5

from lxml import etree

from .errors import SourceError
from .sources import Member

Element = etree._Element

BLOCK = 1 << 18
LONGEST_RECORD = 1 << 23
LONGEST_MARK = 32  # bytes that are scanned again, in case a block ended inside a tag

# Wire services' typesetting codes: alignments, a tab, rules and control characters.
LAYOUT_CODE = re.compile(r"Q[LCR]|HT|[LU]R|Cx[0-9a-fA-F]{2}")
CONTROL = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
END_TAG = re.compile(r"</([A-Za-z][\w.-]*)\s*>")
TOKEN = re.compile(
    r"""<(?: /?(?P<tag>[A-Za-z][\w.-]*) (?=[\s/>]) | (?P<section> !\[CDATA\[ | !-- ) )?
      | &(?: (?P<entity>\#?\w{1,32}); )?""",
    re.VERBOSE,
)
SECTION_ENDS = {"![CDATA[": "]]>", "!--": "-->"}


@dataclass
class Record:
    """One element's bytes, from its start tag on."""

    where: str
    data: bytes
    damage: str | None = None  # why it is not whole

    def parse(self, tags: Set[str]) -> Element:
        """`tags` are the format's own. Raises SourceError with the cause; the caller adds the place."""
        if self.damage or b"\0" in self.data:
            raise SourceError(self.damage or "it holds binary data")
        parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True, remove_comments=True)
        try:
            return etree.fromstring(_well_formed(_decode(self.data), tags), parser)
        except etree.XMLSyntaxError as error:
            cause = re.sub(r",? line \d+|, column \d+", "", error.msg).strip()  # they count from the record's start
            raise SourceError(f"the markup is damaged ({cause})") from error


def records(member: Member, tag: str) -> Iterator[Record]:
    """Every `tag` element of a file, whole or not. What stands between them is passed over."""
    name = re.escape(tag).encode()
    inside = re.compile(rb"<(?:(?P<start>%b)[\s>]|(?P<end>/%b\s{0,8}>))" % (name, name))
    outside, comment = re.compile(inside.pattern + rb"|<(?P<comment>!--)"), re.compile(rb"-->")
    read = getattr(member.stream, "read1", member.stream.read)  # `read` would lose the text before a break
    pattern, opened = outside, ""  # what to look for next, and where the open record or comment began
    data, begin, cursor, line = b"", 0, 0, 1  # `line` is that of `data[begin]`; `cursor` is where to look from
    while block := read(BLOCK):
        data, begin, cursor = data[begin:] + block, 0, cursor - begin
        while mark := pattern.search(data, cursor):
            cursor = mark.end()
            if pattern is inside and mark.lastgroup == "end":
                yield Record(opened, data[begin:cursor])
            elif pattern is inside:
                yield Record(opened, data[begin : mark.start()], f"it has no </{tag}>")
            line += data.count(b"\n", begin, mark.start())
            begin, opened = mark.start(), f"{member.name}, line {line}"
            if pattern is outside and mark.lastgroup == "end":
                yield Record(opened, b"", f"this </{tag}> has no <{tag}> before it")
            pattern = {"start": inside, "comment": comment}.get(mark.lastgroup or "", outside)
        cursor = max(cursor, len(data) - LONGEST_MARK)
        if pattern is not inside or cursor - begin > LONGEST_RECORD:
            if pattern is inside:
                yield Record(opened, data[begin:cursor], f"it has no </{tag}> within {LONGEST_RECORD >> 20} MB")
                pattern = outside
            line += data.count(b"\n", begin, cursor)
            begin = cursor
    if pattern is inside:
        yield Record(opened, data[begin:], f"the file ends before its </{tag}>")
    elif pattern is comment:
        yield Record(opened, b"", "this comment never ends, so the rest of the file is not read")


def text_in(element: Element | None) -> str | None:
    """An element's text on one line, or None if there is none."""
    return None if element is None else " ".join("".join(map(str, element.itertext())).split()) or None


def _decode(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:  # ISO-8859-1, of whose printable characters this is a superset
        return data.decode("cp1252", errors="replace")


def _well_formed(text: str, tags: Set[str]) -> str:
    """Resolve entities, and escape each `<` and `&` that is plain text, as in `<3`, `<IBM>` and `AT&T`."""
    markup = {*tags, *END_TAG.findall(text)}
    last_ends = {start: text.rfind(end) for start, end in SECTION_ENDS.items()}
    parts, done = [], 0
    while token := TOKEN.search(text, done):
        parts.append(text[done : token.start()].replace("]]>", "]]&gt;"))
        done = token.end()
        if (section := token["section"]) and last_ends[section] >= done:
            done = text.index(SECTION_ENDS[section], done) + 3
            parts.append("" if section == "!--" else text[token.start() : done])
        elif token["tag"] in markup:
            parts.append(token[0])
        else:
            parts.append(html.escape(_resolve(token["entity"]) if token["entity"] else token[0]))
    return CONTROL.sub(" ", "".join(parts) + text[done:])


def _resolve(entity: str) -> str:
    """One that is not known stays as it is written."""
    if LAYOUT_CODE.fullmatch(entity):
        return " "
    return html.unescape(f"&{entity};") if entity[0] == "#" else html5.get(f"{entity};", f"&{entity};")
