"""What a reader yields, and the seeded choices that make a row of it."""

import hashlib
from dataclasses import dataclass
from typing import Any

SPLITS = ("train", "validation", "test")


@dataclass
class Document:
    id: str
    passages: list[str]  # in their true order
    split: str | None = None  # the official one, where there is one


@dataclass
class Dropped:
    """A sound record that the dataset leaves out."""

    reason: str


@dataclass
class Broken:
    """A record that cannot be read."""

    message: str  # where it stands, then the cause


@dataclass
class Ignored:
    """A file that is in none of the dataset's layouts."""

    name: str


Item = Document | Dropped | Broken | Ignored


def stable_hash(text: str) -> int:
    """The same number on every machine and in every Python."""
    return int.from_bytes(hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:8], "big")


def text_id(text: str) -> str:
    """An id for a record that has none."""
    return f"{stable_hash(text):016x}"


def hashed_split(document_id: str) -> str:
    """80% train, 10% validation, 10% test."""
    return {8: "validation", 9: "test"}.get(stable_hash(document_id) % 10, "train")


def to_row(document: Document) -> dict[str, Any]:
    """`shuffled[label[k]] == passages[k]`. The shuffle depends only on the id and the length."""
    count = len(document.passages)
    shuffle = sorted(range(count), key=lambda position: stable_hash(f"{document.id}:{position}"))
    return {
        "id": document.id,
        "passages": document.passages,
        "shuffled": [document.passages[position] for position in shuffle],
        "label": sorted(range(count), key=shuffle.__getitem__),
    }


def at_least_two(document: Document) -> Document | Dropped:
    return document if len(document.passages) > 1 else Dropped("fewer than 2 passages")
