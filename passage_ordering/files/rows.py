"""Forms with a passage a row: one document, or one for each value of a grouping column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from modeling_bart_pointer import InputError
from modeling_bart_pointer.checks import MAX_PASSAGES, check_length

from .columns import GROUP_NAMES, Columns, need_name, plain, text_name
from .form import Entry, Form, Options, no_passages

MAX_ROWS = 5_000_000
SAMPLE = 100  # rows that decide which column is which


@dataclass(frozen=True, slots=True)
class Row:
    where: str
    values: dict[str, Any]
    raw: Any = None  # as the form writes it, if that is not `values`


class RowsForm(Form):
    """A group's rows need not be next to each other, so all are read before the first document is known."""

    def __init__(
        self, name: str, kind: str, rows: Iterator[Row | InputError], options: Options, names: Sequence[str] = ()
    ) -> None:
        opening = list(islice(rows, SAMPLE))
        sample = [row.values for row in opening if isinstance(row, Row)]
        if not sample:
            raise next((row for row in opening if isinstance(row, InputError)), no_passages(name))
        names = names or list(dict.fromkeys(key for values in sample for key in values))
        self.rows = chain(opening, rows)
        self.columns = Columns(text_name(names, sample, options, name), options)
        self.group = options.group and need_name(names, options.group, "one of these as --group", name)
        self.bulk = bool(self.group)

        documents = f"a document for each {self.group!r}" if self.group else "one document"
        super().__init__(name, f"{kind}: a passage a row under {self.columns.text!r}, and {documents}")
        if not self.group and (likely := [each for each in names if GROUP_NAMES.fullmatch(plain(each))]):
            self.notes.append(f"To order the rows of each {likely[0]!r} apart, name it with --group.")

    def entries(self) -> Iterator[Entry | InputError]:
        groups: dict[str, list[Row]] = {}
        for count, row in enumerate(self.rows, 1):
            if count > MAX_ROWS:
                raise InputError(f"{self.name} is too long: the limit is {MAX_ROWS:,} rows. Use a document a line.")
            try:
                if isinstance(row, InputError):
                    raise row
                groups.setdefault(self._group_of(row), []).append(row)
            except InputError as error:
                yield error
            if not self.bulk and len(groups.get("", ())) > MAX_PASSAGES:
                raise InputError(
                    f"{self.name} has too many passages for one document: the limit is {MAX_PASSAGES:,}. "
                    "Name the column that groups its rows with --group, or order it in parts."
                )
        for key, rows in groups.items():
            passages = [self._passage(row) for row in rows]
            where = f"{rows[0].where} ({self.group} {key[:40]!r})" if self.group else self.name
            try:
                self.columns.check([row.values for row in rows], where)
                check_length(rows, where)
                yield Entry(where, passages, rows, {self.group: rows[0].values[self.group]} if self.group else {})
            except InputError as error:
                if not self.bulk:
                    raise
                yield error

    def _passage(self, row: Row) -> Any:
        passage = self.columns.passage(row.values, row.where)
        return passage if len(passage) > 1 else passage["text"]

    def _group_of(self, row: Row) -> str:
        if not self.columns.passage(row.values, row.where)["text"].strip():
            raise InputError(f"{row.where}: there is no text under {self.columns.text!r}. Mend or remove it.")
        if not self.group:
            return ""
        value = row.values.get(self.group)
        if value is None or not str(value).strip():
            raise InputError(f"{row.where}: there is nothing under {self.group!r}. Say which document it is in.")
        return str(value).strip()

    def new_item(self, text: str, entry: Entry) -> Row:
        return Row("", {**entry.fields, self.columns.text: text})

    def shown(self, items: list[Any]) -> dict[str, Any]:
        passages = [row.values[self.columns.text] for row in items]
        has_more = any(len(row.values) > 1 for row in items)
        return {"passages": passages, **({"rows": [row.values for row in items]} if has_more else {})}
