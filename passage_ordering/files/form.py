"""What the readers of all forms have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TextIO

from modeling_bart_pointer import InputError


@dataclass(frozen=True)
class Options:
    """What the user says of a file. None leaves it to be detected."""

    unit: str | None = None
    field: str | None = None
    group: str | None = None
    source: str | None = None  # set only if the order within each source is to be kept
    position: str | None = None


@dataclass(frozen=True)
class Entry:
    """One document of a file.

    Attributes:
        where: Its place, for messages.
        passages: As `Orderer` takes them.
        items: The same passages as the form holds them, with all that travels with them.
        fields: The document's other fields.
        record: Whatever else the form needs to write it back.
    """

    where: str
    passages: list[Any]
    items: list[Any]
    fields: dict[str, Any] = field(default_factory=dict)
    record: Any = None


@dataclass(frozen=True)
class Arranged:
    """A document's items in their new order, and the fields to add where the form has room for them."""

    entry: Entry
    items: list[Any]
    added: dict[str, Any] = field(default_factory=dict)


class Form(ABC):
    """An open file. `notes` is for the user, and may grow as the file is read and written."""

    family: str  # text, JSON, CSV or Parquet
    bulk = False  # whether it may hold several documents
    encoding = "utf-8"  # of a file that is written, as is `newline`
    newline = "\n"

    def __init__(self, name: str, description: str) -> None:
        self.name = name
        self.notes = [f"Reading {name} as {description}."]

    @abstractmethod
    def entries(self) -> Iterator[Entry | InputError]:
        """The documents, once. An error stands in for a bad row, and one that is raised refuses the file."""

    @abstractmethod
    def new_item(self, text: str, entry: Entry) -> Any:
        """A passage that the file did not have, in the shape of its items."""

    @abstractmethod
    def write(self, documents: Iterable[Arranged], out: TextIO) -> None:
        """Write the documents as they come."""

    def shown(self, items: list[Any]) -> dict[str, Any]:
        """The items for a JSON result."""
        return {"passages": items}

    def only_entry(self) -> Entry:
        found: list[Entry] = []
        for entry in self.entries():
            if isinstance(entry, InputError):
                raise entry
            if found:
                raise InputError(f"{self.name} holds several documents, and this takes one. Give it a file of its own.")
            found.append(entry)
        if not found:
            raise no_passages(self.name)
        return found[0]


def no_passages(name: str) -> InputError:
    return InputError(f"{name} is empty: it has no passages. Give a file with some, such as one on each line.")
