"""The topic files of the TAC summarisation tracks."""

from collections.abc import Iterator
from dataclasses import dataclass

from .documents import Broken
from .errors import SourceError
from .markup import Element, records, text_in
from .sources import Member

TAGS = frozenset({"topic", "title", "narrative", "docsetA", "docsetB", "doc"})


@dataclass(frozen=True, kw_only=True)
class Topic:
    """A subject to summarise. `docsets` has its documents' ids under `A`, and those of its update under `B`."""

    id: str
    title: str | None
    docsets: dict[str, list[str]]
    narrative: str | None = None
    category: str | None = None

    @property
    def ids(self) -> list[str]:
        """The ids of all its documents."""
        return list(dict.fromkeys(name for docset in self.docsets.values() for name in docset))


def read_topic_file(member: Member) -> Iterator[Topic | Broken]:
    for record in records(member, "topic"):
        try:
            root = record.parse(TAGS)
            yield Topic(
                id=_id(root),
                title=text_in(root.find("title")),
                docsets={
                    docset.tag.removeprefix("docset"): [_id(document) for document in docset.iter("doc")]
                    for docset in root
                    if docset.tag.startswith("docset")
                },
                narrative=text_in(root.find("narrative")),
                category=root.get("category"),
            )
        except SourceError as error:
            yield Broken(f"{record.where}: {error}")


def _id(element: Element) -> str:
    if not (name := element.get("id", "").strip()):
        raise SourceError(f"a <{element.tag}> has no id")
    return name
