"""Streams documents into one Parquet file a split, and counts what is left out."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from tqdm.auto import tqdm

from .documents import SPLITS, Broken, Document, Dropped, Ignored, Item, hashed_split, stable_hash, to_row
from .errors import SourceError

# No `datasets` metadata goes into the schema: without it, old releases of `datasets` read the files too.
SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "passages": pa.list_(pa.string()),
        "shuffled": pa.list_(pa.string()),
        "label": pa.list_(pa.int32()),
    }
)
GROUP_CHARACTERS = 4_000_000
MOST_NAMED = 20


@dataclass
class Report:
    """What went into a dataset, and what did not."""

    counts: Counter[str] = field(default_factory=Counter)  # by split
    hashed: int = 0  # documents with no official split
    dropped: Counter[str] = field(default_factory=Counter)  # by reason
    broken: list[str] = field(default_factory=list)  # the first few
    ignored: list[str] = field(default_factory=list)
    content_hash: str = ""

    @property
    def splits(self) -> list[str]:
        return [split for split in SPLITS if self.counts[split]]

    def omissions(self) -> list[str]:
        """A line for each kind of thing that was left out."""
        lines = [f"{count:,} dropped: {reason}" for reason, count in self.dropped.most_common()]
        lines += [f"broken: {message}" for message in self.broken]
        if self.ignored:
            more = ", ..." if len(self.ignored) > MOST_NAMED else ""
            lines.append(
                f"{len(self.ignored):,} files in no known layout: {', '.join(self.ignored[:MOST_NAMED])}{more}"
            )
        return lines


class _SplitFile:
    def __init__(self, path: Path) -> None:
        self.writer = pq.ParquetWriter(path, SCHEMA, compression="zstd")
        self.rows: list[dict[str, Any]] = []
        self.characters = 0

    def add(self, document: Document) -> None:
        self.rows.append(to_row(document))
        self.characters += sum(map(len, document.passages)) + 100
        if self.characters > GROUP_CHARACTERS:
            self.flush()

    def flush(self) -> None:
        if self.rows:
            self.writer.write_table(pa.Table.from_pylist(self.rows, SCHEMA))
        self.rows, self.characters = [], 0


def write_splits(items: Iterable[Item], folder: Path, skip_broken: bool) -> Report:
    """Write `folder/SPLIT.parquet` for each split that gets a document."""
    report, content = Report(), hashlib.sha256()
    files: dict[str, _SplitFile] = {}
    seen: set[int] = set()  # all that grows with the source: about 70 bytes a document
    with ExitStack() as stack:
        for item in stack.enter_context(tqdm(items, desc="Reading", unit=" records", mininterval=1, delay=0.5)):
            if not isinstance(item, Document):
                _note(report, item, skip_broken)
                continue
            key = json.dumps([item.id, item.passages], ensure_ascii=False)
            if not key.isascii() and key != key.encode(errors="replace").decode():
                _note(report, Broken(f"document {item.id!r}: the text is not valid Unicode"), skip_broken)
            elif (digest := stable_hash(key)) in seen:
                report.dropped["the same id and text as an earlier record"] += 1
            else:
                seen.add(digest)
                split = item.split or hashed_split(item.id)
                if split not in files:
                    files[split] = _SplitFile(folder / f"{split}.parquet")
                    stack.callback(files[split].writer.close)
                files[split].add(item)
                report.counts[split] += 1
                report.hashed += item.split is None
                content.update(f"{split} {digest} ".encode())
        for file in files.values():
            file.flush()
    report.content_hash = content.hexdigest()[:16]
    return report


def _note(report: Report, item: Dropped | Broken | Ignored, skip_broken: bool) -> None:
    if isinstance(item, Dropped):
        report.dropped[item.reason] += 1
    elif isinstance(item, Ignored):
        report.ignored.append(item.name)
    elif skip_broken:
        report.dropped["broken record"] += 1
        if len(report.broken) < MOST_NAMED:
            report.broken.append(item.message)
    else:
        raise SourceError(f"{item.message}. Mend it, or leave such records out with --skip-broken.")
