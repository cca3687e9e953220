"""Streams the documents of a news archive: all of them, or some by id."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from .articles import DAY, Article, id_of, parse_article
from .documents import Broken, Ignored
from .errors import SourceError
from .markup import records
from .sources import Member, visit

LAYOUTS = "AQUAINT, AQUAINT-2 or Gigaword files of <DOC> elements, in UTF-8 or ISO-8859-1, gzipped or not."

Found = Article | Broken | Ignored


def read_archive(files: Mapping[str, Path], wanted: set[str] | None = None) -> Iterator[Found]:
    """Each document, or with `wanted` only those: they leave the set as they are found, and then reading stops."""
    for name in _likeliest_first(files, wanted) if wanted else files:
        try:
            for item in visit({name: files[name]}, lambda member: _read_file(member, wanted)):
                yield item
                if wanted is not None and not wanted:
                    return
        except SourceError as error:
            yield Broken(f"{name}: documents from the damage to the file's end are lost ({error.__cause__ or error})")


def _read_file(member: Member, wanted: set[str] | None) -> Iterator[Found]:
    empty = True
    for record in records(member, "DOC"):
        empty, name = False, id_of(record)
        if wanted is not None and name is not None and name not in wanted:
            continue
        try:
            article = parse_article(record)
        except SourceError as error:
            yield Broken(f"{record.where}{f', document {name}' if name else ''}: {error}")
        else:
            if wanted is not None:
                wanted.remove(article.id)
            yield article
    if empty:
        yield Ignored(member.name)


def _likeliest_first(names: Collection[str], ids: Collection[str]) -> list[str]:
    """Archives name their files by agency and month or day, as ids do. The other files are still read, last."""
    # Two letters, since AQUAINT keeps the documents of XIE in files named XIN.
    hints = {(name[:2].lower(), day[0]) for name in ids if (day := DAY.search(name))}

    def fit(name: str) -> int:
        name = Path(name).name.lower()
        return max(((agency in name) * ((day[:6] in name) + (day in name)) for agency, day in hints), default=0)

    return sorted(names, key=fit, reverse=True)
