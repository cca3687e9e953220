"""Gets a system's orders for a dataset, from a model or from a file of predictions."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tqdm.auto import tqdm

from modeling_bart_pointer import InputError
from modeling_bart_pointer.checks import check_length
from modeling_bart_pointer.result import indices_in

from ..atomic import new_file
from ..corpora import open_split
from ..text_files import passage_field, passages_of, read_json_lines

if TYPE_CHECKING:
    from ..orderer import Orderer

CHUNK = 256

T = TypeVar("T")


@dataclass
class Case:
    """One document to order."""

    row: int
    id: str | None
    true: list[str]
    given: list[str]  # what predicted indices refer to: the row's `shuffled`, or else its passages
    passages: list[Any] | None = None  # `true` as the row has it, where a passage may be an object with metadata
    permutations: Any = None  # the row's own, unchecked

    def with_metadata(self, texts: list[str]) -> list[Any]:
        """The row's passages in the order of `texts`."""
        return [(self.passages or self.true)[index] for index in indices_in(self.true, texts)]


@dataclass
class Cases:
    chosen: list[Case]
    rows: int  # in the whole split


@dataclass
class System:
    name: str
    orders: list[list[str]]  # for each case
    read_in_part: int | None  # documents; None if the system does not say


def load_cases(dataset: str, split: str, column: str | None = None, max_samples: int | None = None) -> Cases:
    whole = open_split(dataset, split, column)
    if whole is None:
        raise InputError(f"'{dataset}' has no {split} documents. Name another split with --split.")
    corpus, cases = whole.sample(max_samples), []
    for index, row in enumerate(corpus.picked):
        record, where = corpus.record(index), f"{dataset}, row {row + 1}"
        true = corpus.passages(index)
        fields = record if isinstance(record, dict) else {}
        given = replace(corpus, column="shuffled").passages(index) if "shuffled" in fields else true
        if not true or Counter(given) != Counter(true):
            raise InputError(f"{where} has no passages, or its `shuffled` holds other ones. Mend or remove the row.")
        name = None if fields.get("id") is None else str(fields["id"])
        passages = fields[passage_field(fields, where, column)] if fields else record
        cases.append(Case(row, name, true, given, passages, fields.get("permutations")))
    return Cases(cases, len(whole))


def progress(name: str, documents: Sequence[T]) -> Iterable[T]:
    return tqdm(documents, desc=Path(name).name, unit=" documents", delay=1, leave=False)


def run_model(name: str, orderer: "Orderer", cases: list[Case], beam_size: int | None = None) -> System:
    documents = [check_length(case.with_metadata(case.given), f"Row {case.row + 1}") for case in cases]
    results = []
    with tqdm(total=len(cases), desc=Path(name).name, unit=" documents", delay=1, leave=False) as bar:
        for start in range(0, len(cases), CHUNK):
            results += orderer.order_many(documents[start : start + CHUNK], beam_size=beam_size)
            bar.update(len(results) - bar.n)
    return System(name, [result.texts for result in results], sum(bool(result.truncated) for result in results))


def write_predictions(path: Path, system: System, cases: list[Case]) -> None:
    with new_file(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        for case, order in zip(cases, system.orders, strict=True):
            print(json.dumps({**({} if case.id is None else {"id": case.id}), "passages": order}), file=file)


def read_predictions(path: str, cases: Cases) -> System:
    """JSON Lines, matched to the documents by `id` where both sides have unique ones, else by position."""
    rows, chosen = list(read_json_lines(path)), cases.chosen
    ids = [str(row["id"]) for _, row in rows if isinstance(row, dict) and row.get("id") is not None]
    if rows and len(ids) == len(rows) and len({case.id for case in chosen} - {None}) == len(chosen):
        if repeated := [name for name, count in Counter(ids).items() if count > 1]:
            raise InputError(f"'{path}' has more than one prediction for the id {repeated[0]!r}. Keep one.")
        by_id: dict[str | None, tuple[str, Any]] = dict(zip(ids, rows, strict=True))
        if missing := [case.id for case in chosen if case.id not in by_id]:
            raise InputError(
                f"'{path}' lacks {len(missing):,} of the documents, such as {missing[0]!r}. Check --split."
            )
        rows = [by_id[case.id] for case in chosen]
    elif len(rows) == cases.rows:
        rows = [rows[case.row] for case in chosen]
    elif len(rows) != len(chosen):
        raise InputError(f"'{path}' has {len(rows):,} predictions for {len(chosen):,} documents. Give one a document.")

    orders = [_predicted_order(row, case, where) for (where, row), case in zip(rows, chosen, strict=True)]
    says = all(isinstance(row, dict) and "truncated" in row for _, row in rows)
    return System(path, orders, sum(bool(row["truncated"]) for _, row in rows) if says else None)


def _predicted_order(row: Any, case: Case, where: str) -> list[str]:
    if isinstance(row, list):
        row = {"passages" if row and isinstance(row[0], str) else "indices": row}
    if not isinstance(row, dict) or not row.keys() & {"indices", "passages"}:
        raise InputError(f'{where}: a prediction needs `indices` or `passages`, as in {{"indices": [2, 0, 1]}}.')
    indices = row.get("indices")
    if "indices" in row and (
        not isinstance(indices, list)
        or any(type(index) is not int for index in indices)
        or sorted(indices) != list(range(len(case.given)))
    ):
        raise InputError(f"{where}: `indices` must hold each number from 0 to {len(case.given) - 1} once.")
    if "passages" not in row:
        return [case.given[index] for index in row["indices"]]
    listed = row["passages"]
    if isinstance(listed, list):
        listed = [passage.get("text") if isinstance(passage, dict) else passage for passage in listed]
    passages = passages_of(listed if isinstance(listed, list) else row, where)
    if Counter(passages) != Counter(case.true):
        raise InputError(f"{where}: these are not the passages of the dataset's row {case.row + 1}. Check --split.")
    # A file that copies the dataset's true `passages` beside its own indices must not get full marks.
    if (
        indices
        and passages == case.true
        and all([text[i] for i in indices] != passages for text in (case.given, case.true))
    ):
        raise InputError(f"{where}: `indices` and `passages` give different orders. Keep only the predicted one.")
    return passages
