"""Finds the columns or fields that matter, and makes passages of records."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from modeling_bart_pointer import InputError

from .form import Options
from .prose import ends_sentence

TEXT_NAMES = ("text", "passage", "sentence", "paragraph", "passages", "sentences", "content", "pagecontent", "chunk")
GROUP_NAMES = re.compile(r"(doc|document|story|article|group|query)(id)?")


def plain(name: str) -> str:
    """Names match in any case, and with or without spaces."""
    return re.sub(r"[\s_-]+", "", name).casefold()


def number_in(value: Any) -> float | None:
    try:
        number = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def is_prose(value: Any) -> bool:
    return isinstance(value, str) and (len(value.split(None, 3)) > 3 or ends_sentence(value))


def find_name(names: Sequence[str], wanted: str, where: str) -> str | None:
    found = [name for name in names if name == wanted] or [name for name in names if plain(name) == plain(wanted)]
    if len(found) > 1:
        raise InputError(f"{where}: {wanted!r} is ambiguous, as {len(found)} columns have that name. Rename one.")
    return found[0] if found else None


def need_name(names: Sequence[str], wanted: str, flag: str, where: str) -> str:
    found = find_name(names, wanted, where)
    if found is None:
        raise InputError(f"{where}: there is no column or field {wanted!r}; it has {listed(names)}. Give {flag}.")
    return found


def listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:12]) + ", ..." * (len(names) > 12) or "none"


def text_name(names: Sequence[str], sample: Sequence[Mapping[str, Any]], options: Options, where: str) -> str:
    """The one that the user names; else the only one with a usual name; else the only one that holds prose."""
    if options.field:
        return need_name(names, options.field, "one of these as --column", where)
    free = [name for name in names if plain(name) != plain(options.group or " ") or not options.group]
    values = {name: [row[name] for row in sample if row.get(name) not in (None, "")] for name in free}
    found = [name for name in free if plain(name) in TEXT_NAMES]
    found = [name for name in found if not values[name] or any(map(_is_words, values[name]))]
    found = found or [name for name in free if sum(map(is_prose, values[name])) > len(values[name]) / 2]
    if len(found) > 1:
        raise InputError(f"{where}: the passages' column is ambiguous: {listed(found)}. Name one with --column.")
    if not found:
        raise InputError(
            f"{where}: no column or field is named 'text'; it has {listed(names)}. Name one with --column."
        )
    return found[0]


def _is_words(value: Any) -> bool:
    """A column named `sentence` or `chunk` may only number them."""
    return isinstance(value, str) and number_in(value) is None


@dataclass(frozen=True)
class Columns:
    """Makes a record into a passage, with the keys that `Orderer` knows."""

    text: str
    options: Options

    def passage(self, record: Any, where: str) -> Any:
        text = record.get(self.text) if isinstance(record, Mapping) else None
        if not isinstance(text, str):
            raise InputError(f"{where}: there is no text under {self.text!r}. Mend or remove it.")
        passage = {**{name: value for name, value in record.items() if name != self.text}, "text": text}
        if self.options.source:
            source = _look_up(record, self.options.source, where)
            position = _look_up(record, self.options.position or "position", where)
            if position is not None and number_in(position) is None:
                raise InputError(f"{where}: the position is {position!r}. Give a number.")
            passage |= {"source": source, "position": number_in(position)}
        return passage

    def check(self, sample: Sequence[Any], where: str) -> None:
        """Refuse a source or a position that no record has, lest a misspelt name go unnoticed."""
        records = [record for record in sample if isinstance(record, Mapping)]
        for name, flag in ((self.options.source, "--source-field"), (self.options.position, "--position-field")):
            if name and records and all(_look_up(record, name, where) is None for record in records):
                has = listed(list(records[0]))
                raise InputError(f"{where}: no passage has a value under {name!r}; they have {has}. Give {flag}.")


def _look_up(record: Any, path: str, where: str) -> Any:
    """A field, or one within another as in `metadata.source`. None if it is missing or blank."""
    value = record
    for step in [path] if find_name(list(record), path, where) else path.split("."):
        name = find_name(list(value), step, where) if isinstance(value, Mapping) else None
        value = None if name is None else value[name]
    return (value.strip() or None) if isinstance(value, str) else value
