"""An `Ordering` as HTML, with no scripts and no requests. The caller's text enters only through `_text`."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from html import escape
from itertools import groupby
from math import isnan
from typing import Any

from .heat_map import data_uri, passages_per_pixel, shade
from .report_style import PAGE_STYLE, STYLE

SHORT = 20  # passages; above this, lists scroll, alternatives are abridged and the heat map is an image
MOST_MOVES = 12  # shown for an alternative
UNSURE = 0.5

# Control characters become their pictures, and lone surrogates, which no file can hold, a replacement mark.
_SPELLING = {code: chr(0x2400 + code) for code in range(32) if chr(code) not in "\t\n\r"}
_SPELLING |= dict.fromkeys(range(0xD800, 0xE000), "\ufffd")
_SPELLING |= {ord(mark): f"&#{ord(mark)};" for mark in "${`"}  # a host may run its HTML through templates


def page(result: Any) -> str:
    """A whole document."""
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n"
        f"<title>{_title(result)}</title>\n<style>{PAGE_STYLE}{STYLE}</style></head>\n"
        f"<body><main>{_Report(result).html()}</main></body></html>\n"
    )


def fragment(result: Any) -> str:
    """The same, for a place in someone else's page."""
    return f"<style>{STYLE}</style>{_Report(result).html()}"


def excerpt(text: str, limit: int) -> str:
    """The text on one line, with an ellipsis if it is cut."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def _text(value: object, limit: int | None = None) -> str:
    return escape(excerpt(str(value), limit) if limit else str(value)).translate(_SPELLING)


def _title(result: Any) -> str:
    size = len(result.indices)
    return {0: "No passages", 1: "One passage"}.get(size, f"{size:,} passages in order")


def _known(probability: float | None) -> bool:
    return probability is not None and not isnan(probability)


def _percent(probability: float) -> str:
    """Never rounded to a certainty."""
    if 0 < probability < 0.01:
        return "&lt;1%"
    return "&gt;99%" if 0.99 < probability < 1 else f"{probability:.0%}"


def _bar(probability: Any, warn: bool = False) -> str:
    if not _known(probability):
        return ""
    kind = "po-sure po-unsure" if warn and probability < UNSURE else "po-sure"
    return f'<span class="{kind}" style="--share:{probability:.0%}">{_percent(probability)}</span>'


def _section(heading: str, note: str, body: str) -> str:
    return f'<div><h2>{heading}</h2><p class="po-note">{note}</p>\n{body}</div>\n'


def _moved(old: Sequence[int], new: Sequence[int]) -> list[int]:
    """The passages to take out of `old` and put back elsewhere, to get `new`."""
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [index for kind, _, _, start, end in changes if kind != "equal" for index in new[start:end]]


class _Report:
    """A passage is known everywhere by its position in the input, on a colour that gives its place in the result."""

    def __init__(self, result: Any) -> None:
        self.result = result
        self.order: list[int] = list(result.indices)
        self.places = {index: place for place, index in enumerate(self.order)}
        self.texts = dict(zip(self.order, result.texts, strict=True))
        self.truncated = set(result.truncated)
        self.steps = result.step_confidences or [None] * len(self.order)
        self.long = len(self.order) > SHORT

    def html(self) -> str:
        parts = [f"<h1>{_title(self.result)}</h1>\n"]
        if self.order:
            parts += [self._facts(), f'<div class="po-columns">{self._before()}{self._after()}</div>']
        if self.result.alternatives:
            parts.append(self._alternatives())
        if self.result.precedence is not None and len(self.order) > 1:
            parts.append(self._heat_map())
        # Without the last two classes, notebooks take what lies between dollar signs for mathematics.
        return f'<div dir="ltr" class="po-report tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    def _number(self, index: int, tag: str = "span") -> str:
        hue = 150 + 190 * self.places[index] // max(1, len(self.order) - 1)
        return f'<{tag} class="po-number" style="--hue:{hue}">{index}</{tag}>'

    def _list(self, label: str, items: Sequence[str]) -> str:
        scrolling = ' po-long" tabindex="0' if len(items) > SHORT else ""
        rows = "".join(f"<li>{item}</li>\n" for item in items)
        return f'<ol class="po-list{scrolling}" aria-label="{label}">{rows}</ol>'

    def _facts(self) -> str:
        size, facts = len(self.order), {}
        if _known(self.result.confidence):
            facts["Chance that the whole order is right"] = _percent(self.result.confidence)
        if steps := [step for step in self.steps if _known(step)]:
            facts[f"Steps less than {UNSURE:.0%} sure"] = f"{sum(step < UNSURE for step in steps):,} of {size:,}"
        facts["Passages in a new place"] = f"{sum(i != place for i, place in self.places.items()):,} of {size:,}"
        if self.truncated:
            facts["Passages read only in part"] = f"{len(self.truncated):,} of {size:,}"
        cells = "".join(f'<div><dt class="po-note">{name}</dt><dd>{value}</dd></div>' for name, value in facts.items())
        return f'<dl class="po-facts">{cells}</dl>\n'

    def _before(self) -> str:
        items = [
            f'{self._number(index)} <div class="po-body"><p dir="auto">{_text(self.texts[index], 120)}</p></div>'
            for index in sorted(self.order)
        ]
        return _section("Before", "As given, numbered from 0.", self._list("Before", items))

    def _after(self) -> str:
        items = []
        for index, passage, step in zip(self.order, self.result.passages, self.steps, strict=True):
            tags = ['<span class="po-tag po-warning">read only in part</span>'] if index in self.truncated else []
            tags += [
                f'<span class="po-tag"><bdi>{_text(key, 40)}</bdi>: <bdi>{_text(value, 120)}</bdi></span>'
                for key, value in (passage.items() if isinstance(passage, Mapping) else ())
                if key != "text" and value is not None
            ]
            body = f'<div class="po-body"><p dir="auto">{_text(self.texts[index])}</p>{" ".join(tags)}</div>'
            items.append(f"{self._number(index)} {body} {_bar(step, warn=True)}")
        sure = ", with how sure each step is, given those above it" if any(map(_known, self.steps)) else ""
        return _section("After", f"In reading order{sure}.", self._list("After", items))

    def _alternatives(self) -> str:
        items = [self._alternative(other.indices) + _bar(other.confidence) for other in self.result.alternatives]
        note = "The next best orders. The outlined passages are the ones that move."
        return _section("Alternatives", note, self._list("Alternatives", items))

    def _alternative(self, order: Sequence[int]) -> str:
        moved = _moved(self.order, order)
        marked = set(moved[:MOST_MOVES] if self.long else moved)
        near = {place + step for place, index in enumerate(order) if index in marked for step in (-1, 0, 1)}
        numbers = []
        for shown, places in groupby(range(len(order)), lambda place: place in near or not self.long):
            run = [order[place] for place in places]
            numbers += [self._number(i, "mark" if i in marked else "span") for i in run] if shown else ["<b>…</b>"]
        quotes = [f"“<bdi>{_text(self.texts[index], 70)}</bdi>”" for index in moved[:2]]
        quotes += [f"and {len(moved) - 2:,} more"] if len(moved) > 2 else []
        note = f'<p class="po-note">Moves {", ".join(quotes)}</p>' if moved else ""
        return f'<div class="po-body"><div class="po-order">{" ".join(numbers)}</div>{note}</div> '

    def _heat_map(self) -> str:
        precedence = self.result.precedence
        matrix = [[0.5 if a == b else precedence[a][b] for b in self.order] for a in self.order]
        note = (
            "The chance that a row’s passage comes somewhere before a column’s. Both are in reading "
            "order, so orange above the diagonal is where this view of the pairs disagrees with the result."
        )
        key = '<p class="po-note">0%: row comes after<span class="po-key"></span>100%: row comes before</p>'
        drawing = self._image(matrix) if self.long else self._table(matrix)
        return _section("Which passage precedes which", note, f'<div class="po-map" tabindex="0">{drawing}</div>{key}')

    def _table(self, matrix: list[list[float]]) -> str:
        head = "".join(f'<th scope="col">{self._number(index)}</th>' for index in self.order)
        rows = []
        for index, row in zip(self.order, matrix, strict=True):
            cells = "".join(
                f'<td style="background:#{shade(p).hex()}">{100 * p:.0f}</td>'
                if other != index and _known(p)
                else "<td></td>"
                for other, p in zip(self.order, row, strict=True)
            )
            label = f"{self._number(index)} <bdi>{_text(self.texts[index], 32)}</bdi>"
            rows.append(f'<tr><th scope="row">{label}</th>{cells}</tr>\n')
        return (
            f'<table aria-label="Precedence"><thead><tr><td></td>{head}</tr></thead>'
            f"<tbody>{''.join(rows)}</tbody></table>"
        )

    def _image(self, matrix: list[list[float]]) -> str:
        size, step = len(matrix), passages_per_pixel(len(matrix))
        agreeing = sum(p > 0.5 for place, row in enumerate(matrix) for p in row[place + 1 :])
        summary = f"{agreeing:,} of the {size * (size - 1) // 2:,} pairs agree with the result."
        blocks = f" Each square is the mean of {step} × {step} pairs." if step > 1 else ""
        return (
            f'<img src="{data_uri(matrix)}" alt="Heat map of precedence, with the first passage at the top left">'
            f'<p class="po-note">{summary}{blocks}</p>'
        )
