"""Opens one split of a dataset: a folder of JSON Lines, a prepared folder, one file, or a Hub name."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from modeling_bart_pointer.errors import InputError, first_line

from .extras import require
from .text_files import passage_field, passages_of, read_json_lines

SPLIT_NAMES = {"validation": ("validation", "valid", "val", "dev")}


@dataclass
class Corpus:
    """Documents in their true order. JSON Lines are held in memory; Parquet stays on disk."""

    name: str
    rows: Any  # a list of records, or a `datasets.Dataset`
    column: str | None
    picked: Sequence[int]

    def __len__(self) -> int:
        return len(self.picked)

    def record(self, index: int) -> Any:
        return self.rows[self.picked[index]]

    def passages(self, index: int) -> list[str]:
        return _texts(self.record(index), f"{self.name}, row {self.picked[index] + 1}", self.column)

    def subset(self, picked: Sequence[int]) -> "Corpus":
        return Corpus(self.name, self.rows, self.column, [self.picked[index] for index in picked])

    def sample(self, size: int | None) -> "Corpus":
        """At most `size` documents, evenly spread, since a file may be sorted by source or date."""
        if size is None or size >= len(self):
            return self
        return self.subset([index * len(self) // size for index in range(size)])


def open_split(dataset: str, split: str, column: str | None = None) -> Corpus | None:
    """The split, or None if the dataset has none. A single file counts as any split that is asked for."""
    path, names = Path(dataset), SPLIT_NAMES.get(split, (split,))
    rows: Any
    if path.is_file() and path.suffix.lower() != ".parquet":
        rows = _read_records(path, column)
    elif any(path.glob("*.jsonl")):
        files = {file.stem.lower(): file for file in path.glob("*.jsonl")}
        rows = next((_read_records(files[name], column) for name in names if name in files), None)
    elif not path.exists() and (dataset.startswith((".", "/")) or dataset.count("/") > 1):
        raise InputError(f"There is no dataset at '{dataset}'. Give a folder that holds {split}.jsonl, or a Hub name.")
    else:
        rows = _load_with_datasets(dataset, names)
    if not rows:
        return None
    corpus = Corpus(dataset, rows, column, range(len(rows)))
    corpus.passages(0)  # a wrong column shows now
    return corpus


def _texts(record: Any, where: str, column: str | None) -> list[str]:
    """A passage may be an object that has metadata beside its `text`."""
    passages = record[passage_field(record, where, column)] if isinstance(record, dict) else record
    if isinstance(passages, list):
        record = [passage.get("text") if isinstance(passage, dict) else passage for passage in passages]
    return passages_of(record, where, column)


def _read_records(path: Path, column: str | None) -> list[Any]:
    records = []
    for where, record in read_json_lines(path):
        _texts(record, where, column)
        records.append(record)
    return records


def _load_with_datasets(dataset: str, splits: Sequence[str]) -> Any:
    require("train", "datasets")
    import datasets

    try:
        if Path(dataset).is_file():
            return datasets.Dataset.from_parquet(dataset)
        if Path(dataset, "dataset_dict.json").is_file():
            found = datasets.load_from_disk(dataset)
        else:
            name, _, config = (dataset, "", "") if Path(dataset).exists() else dataset.partition(":")
            found = datasets.load_dataset(name, config or None)
    except Exception as error:  # `datasets` raises many types
        raise InputError(
            f"Cannot open the dataset '{dataset}' ({first_line(error)}). Give a folder that holds train.jsonl, "
            "one that `passage-order prepare` wrote, or a Hub name that you can reach."
        ) from error
    return next((found[split] for split in splits if split in found), None)
