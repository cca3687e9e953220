"""A user's own documents."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .builder import OrderingBuilder
from .documents import Broken, Document, Ignored, Item, at_least_two, text_id
from .errors import SourceError
from .records import TABLES, Record, convert_rows, read_rows
from .sources import SPLIT_WORDS, Member
from .splitting import check_unit, paragraphs, sentences

FIELDS = ("passages", "sentences", "text")


class Text(OrderingBuilder):
    """Args, beside those of every builder:

    unit: What to cut running text into: `sentences` or `paragraphs`.
    field: In tables, the column of running text or of a list of passages.
    language: The language code for the sentence splitter.
    """

    TITLE = "Documents"
    ABOUT = "Documents cut into passages. Those with fewer than two are dropped."
    CREDIT = "The documents' own authors."
    TERMS = "Those of the documents."
    LAYOUTS = ".txt or .md files, a document each; or JSON Lines, CSV or Parquet with `text` or `passages` in each row."
    HOW_TO_GET = "Give the file, folder or archive that holds your documents."

    def __init__(
        self,
        source: str | Path | None = None,
        *,
        unit: str = "sentences",
        field: str | None = None,
        language: str = "en",
        **kwargs: Any,
    ) -> None:
        self.unit, self.language, self.fields = check_unit(unit), language, (field,) if field else FIELDS
        super().__init__(source, **kwargs)

    def options(self) -> list[str]:
        return [*super().options(), text_id(repr((self.unit, self.language, self.fields)))]

    def read(self, member: Member) -> Iterator[Item]:
        if member.path.suffix in TABLES:
            split = SPLIT_WORDS.get(member.path.stem)  # train.jsonl, but not test_drive_reviews.jsonl
            yield from convert_rows(read_rows(member, self.fields), lambda record: self._from_record(record, split))
        elif member.path.suffix in (".txt", ".text", ".md", ".markdown"):
            try:
                text = "\n".join(line for _, line in member.lines())
            except SourceError as error:
                yield Broken(str(error).rstrip("."))
            else:
                yield at_least_two(Document(member.name, self._cut(text)))
        else:
            yield Ignored(member.name)

    def _from_record(self, record: Record, split: str | None) -> Item:
        if isinstance(record.find(*self.fields), list):
            passages = record.texts(*self.fields)
        else:
            passages = self._cut(record.text(*self.fields))
        return at_least_two(Document(record.identifier("id") or text_id("\n".join(passages)), passages, split))

    def _cut(self, text: str) -> list[str]:
        return sentences(text, self.language) if self.unit == "sentences" else paragraphs(text)
