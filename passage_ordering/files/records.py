"""Forms with a document a record: a list of passages, or an object that has one."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from modeling_bart_pointer import InputError
from modeling_bart_pointer.checks import check_length

from ..text_files import PASSAGE_FIELDS, passage_field
from .columns import Columns, text_name
from .form import Entry, Form, Options

Records = Iterator[tuple[str, Any]]  # where each stands, and the record or its InputError


def is_document(record: Any, options: Options) -> bool:
    if isinstance(record, dict):
        return any(isinstance(record.get(key), list) for key in ([options.field] if options.field else PASSAGE_FIELDS))
    return isinstance(record, list)


class RecordsForm(Form):
    def __init__(self, name: str, description: str, records: Records, options: Options, bulk: bool) -> None:
        if options.group:
            raise InputError(f"--group is for a passage a row, but {name} has its passages in lists. Leave it out.")
        super().__init__(name, description)
        self.records, self.options, self.bulk = records, options, bulk

    def entries(self) -> Iterator[Entry | InputError]:
        for where, record in self.records:
            try:
                yield record if isinstance(record, InputError) else self.entry(record, where)
            except InputError as error:
                if not self.bulk:
                    raise
                yield error

    def key(self, record: dict[str, Any], where: str = "") -> str:
        return passage_field(record, where, self.options.field)

    def entry(self, record: Any, where: str) -> Entry:
        items, fields = record, {}
        if isinstance(record, dict):
            fields = dict(record)
            items = fields.pop(self.key(record, where))
        if not isinstance(items, list) or not all(isinstance(item, str | dict) for item in items):
            raise InputError(
                f"{where}: the passages must be a list of strings, or of objects with a 'text', "
                'as in {"passages": ["One.", "Two."]}.'
            )
        check_length(items, where)
        if not (columns := self._columns(items, where)):
            return Entry(where, items, items, fields, record)
        columns.check(items, where)
        passages = [
            item if isinstance(item, str) else columns.passage(item, f"{where}, passage {index}")
            for index, item in enumerate(items)
        ]
        return Entry(where, passages, items, fields, record)

    def _columns(self, items: list[Any], where: str) -> Columns | None:
        objects = [item for item in items if isinstance(item, dict)]
        if not objects:
            return None
        names = list(objects[0])
        text = "text" if "text" in names else text_name(names, objects, replace(self.options, field=None), where)
        return Columns(text, self.options)

    def new_item(self, text: str, entry: Entry) -> Any:
        columns = self._columns(entry.items, entry.where)
        return {columns.text: text} if columns else text
