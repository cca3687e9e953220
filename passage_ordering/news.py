"""Reads the news archives that summarisers draw on, AQUAINT, AQUAINT-2 and Gigaword, and TAC's topic files.

>>> topic = read_topics("topics.xml")["D1001A"]
>>> articles = list(read_articles("aquaint2/", topic.docsets["A"]))
"""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from modeling_bart_pointer.errors import InputError

from .extras import require

if TYPE_CHECKING:
    from dataset_scripts import archives, articles, documents, errors, sources, topics
else:
    require("news", "lxml", "sentencex")
    from .dataset_scripts import archives, articles, documents, errors, sources, topics

__all__ = ["Article", "Topic", "read_articles", "read_topics"]

Article = articles.Article
Topic = topics.Topic


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)


def read_articles(
    source: str | os.PathLike[str], ids: str | Iterable[str] | None = None, *, report: Callable[[str], object] = _warn
) -> Iterator[Article]:
    """Stream an archive's documents, in the order in which they are found.

    Args:
        source: A file or a folder. Files may be gzipped, or inside a tar or zip file.
        ids: Read only these documents, such as a topic's `ids`, each once.
        report: Called with a message for each damaged document and each id that is not found. Default: a warning.
    """
    if ids is None:
        return _articles(source, _files(source), None, report)
    names = list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
    if others := [name for name in names if not isinstance(name, str)]:
        raise InputError(f"ids must be strings, not {type(others[0]).__name__}. For a topic, give topic.ids.")
    files = _files(source)
    return _articles(source, files, {name.strip() for name in names}, report) if names else iter(())


def _articles(
    source: object, files: dict[str, Path], wanted: set[str] | None, report: Callable[[str], object]
) -> Iterator[Article]:
    is_archive = False
    for item in archives.read_archive(files, wanted):
        is_archive |= not isinstance(item, documents.Ignored)
        if isinstance(item, Article):
            yield item
        elif isinstance(item, documents.Broken):
            report(f"{item.message}.")
    if not is_archive and wanted is None:
        raise InputError(f"'{source}' holds no news documents. Give {archives.LAYOUTS}")
    for name in sorted(wanted or ()):
        report(f"'{source}' holds no readable document {name}.")


def read_topics(source: str | os.PathLike[str], *, report: Callable[[str], object] = _warn) -> dict[str, Topic]:
    """The topics of a TAC topic file, or of a folder of them, by id. `report` is as in `read_articles`."""
    found: dict[str, Topic] = {}
    try:
        for item in sources.visit(_files(source), topics.read_topic_file):
            if not isinstance(item, Topic):
                report(f"{item.message}.")
            elif found.setdefault(item.id, item) != item:
                report(f"'{source}' has different topics with the id {item.id}. The first is kept.")
    except errors.SourceError as error:
        raise InputError(str(error)) from error
    if not found:
        raise InputError(f"'{source}' holds no readable <topic>. Give a TAC topic file, in UTF-8 or ISO-8859-1.")
    return found


def _files(source: str | os.PathLike[str]) -> dict[str, Path]:
    try:
        return sources.list_files(Path(source))
    except errors.SourceError as error:
        raise InputError(str(error)) from error
