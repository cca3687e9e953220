"""What each setting of the search and of reading is worth, on validation data, as paired differences."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from modeling_bart_pointer.document import make_documents
from passage_ordering.evaluation.report import with_interval
from passage_ordering.evaluation.summary import estimate, measure_all
from passage_ordering.evaluation.systems import Case, System, load_cases
from passage_ordering.locations import locate
from passage_ordering.methods.bart_pointer import BartPointer

Documents = list[list[str]]
Way = Callable[[BartPointer, Documents], Documents]


def way(beam_size: int = 1, votes: int = 1, **config: Any) -> Way:
    def order(method: BartPointer, documents: Documents) -> Documents:
        with patch.dict(vars(method.engine.config), config):
            return [result.passages for result in method.order(make_documents(documents), beam_size, 0, votes)]

    return order


def cut_and_append(method: BartPointer, documents: Documents) -> Documents:
    """The authors' way: order the shuffled passages that fit one window whole, and append the rest."""
    rng, heads, tails = np.random.default_rng(0), [], []
    for passages in documents:
        shuffled = [passages[index] for index in rng.permutation(len(passages))]
        lengths = [len(row) + 1 for row in method.engine.tokenizer(shuffled)["input_ids"]]
        fitting = max(1, int((np.cumsum(lengths) < method.engine.config.max_position_embeddings).sum()))
        heads.append(shuffled[:fitting])
        tails.append(shuffled[fitting:])
    return [head + tail for head, tail in zip(way()(method, heads), tails, strict=True)]


WAYS = {
    "beam": way(beam_size=4),
    "pointer_alone": way(pairwise_weight=0),
    "votes": way(votes=3),
    "share_only": way(min_passage_tokens=4),
    "windows_only": way(min_passage_tokens=256),
    "merged_windows": way(min_passage_tokens=64, votes=2),
    "cut_and_append": cut_and_append,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_root", type=Path)
    parser.add_argument("datasets", nargs="+", help="folders in data_root; NAME:N takes N documents, evenly spread")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    parser.add_argument("--model", help="default: the model in the package")
    parser.add_argument("--split", default="validation")
    args = parser.parse_args()
    method = BartPointer(locate(args.model), "auto", None)

    def run(order: Way, cases: list[Case]) -> np.ndarray:
        return measure_all(System("", order(method, [case.given for case in cases]), None), cases)

    def show(dataset: str, name: str, values: np.ndarray) -> None:
        scores = " | ".join(with_interval(estimate(values), key) for key in ("kendall_tau", "pmr"))
        print(f"| {dataset} | {name} | {scores} |", flush=True)

    print("| dataset | setting | τ | PMR |\n|---|---|---|---|")
    for name, _, size in (dataset.partition(":") for dataset in args.datasets):
        cases = load_cases(str(args.data_root / name), args.split, max_samples=int(size) if size else None).chosen
        shipped = run(way(), cases)
        show(name, "as shipped", shipped)
        for label in args.ways:
            show(name, f"{label}, less that", run(WAYS[label], cases) - shipped)


if __name__ == "__main__":
    main()
