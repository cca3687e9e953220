"""Agreement with people's ratings of coherence, such as SummEval's.

Raw scores compare orders of one text, and many fall with its length. So a text is rated by how many standard
deviations it stands above its own shuffles, which is 0 on average for a text in random order at any length.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from modeling_bart_pointer import InputError
from modeling_bart_pointer.checks import check_document

from ..extras import require
from ..text_files import PASSAGE_FIELDS, passages_of, read_json_lines
from .shuffles import SHUFFLES, TIE, draw_shuffles
from .summary import bootstrap, compare
from .systems import progress

if TYPE_CHECKING:
    from ..orderer import Orderer

TEXT_FIELDS = (*PASSAGE_FIELDS, "summary", "text")


@dataclass
class Rated:
    passages: list[str]
    rating: float
    group: int  # texts of one source article share a number, counted from 0


def load_ratings(dataset: str, column: str | None = None, max_groups: int | None = None) -> list[Rated]:
    """JSON Lines with a text, its `coherence` and, if several texts have one source, its `doc_id`."""
    files = sorted(Path(dataset).glob("*.jsonl")) if Path(dataset).is_dir() else [Path(dataset)]
    if len(files) != 1:
        raise InputError(f"'{dataset}' holds {len(files)} .jsonl files. Give the one that has the ratings.")
    groups: dict[str, list[tuple[list[str], float]]] = {}
    for where, record in read_json_lines(files[0]):
        rating = record.get("coherence") if isinstance(record, dict) else None
        if isinstance(rating, bool) or not isinstance(rating, int | float) or not math.isfinite(rating):
            raise InputError(f'{where}: there is no rating. Give a number, as in {{"text": "...", "coherence": 4}}.')
        source = where if record.get("doc_id") in (None, "") else str(record["doc_id"])
        groups.setdefault(source, []).append((check_document(_passages(record, where, column), where), rating))
    if not groups:
        raise InputError(f"'{files[0]}' is empty. Give a file with a rated text on each line.")
    found, size = list(groups.values()), min(max_groups or len(groups), len(groups))
    return [Rated(*row, group) for group in range(size) for row in found[group * len(found) // size]]


def _passages(record: dict[str, Any], where: str, column: str | None) -> list[str]:
    field = column or next((name for name in TEXT_FIELDS if name in record), "text")
    if not isinstance(record.get(field), str):
        return passages_of(record, where, field)
    require("classic", "sentencex")
    if TYPE_CHECKING:  # the same file, under the name that it has in a checkout
        from dataset_scripts.splitting import sentences
    else:
        from ..dataset_scripts.splitting import sentences

    return sentences(record[field])


def run_ratings(
    name: str, orderer: "Orderer", texts: Sequence[Rated], count: int | None = None, seed: int = 0
) -> np.ndarray:
    """(texts, 2): each text's standing among its shuffles, and its raw score."""
    rows = []
    for text in progress(name, texts):
        orders = [range(len(text.passages)), *draw_shuffles(text.passages, count or SHUFFLES, seed)]
        scores = np.array(orderer.score_orders(text.passages, orders))
        flat = np.allclose(scores, scores[0], rtol=TIE, atol=TIE)
        rows.append([0 if flat else (scores[0] - scores.mean()) / scores.std(), scores[0]])
    return np.array(rows).round(8)


def summarize_ratings(systems: Sequence[tuple[str, np.ndarray]], texts: Sequence[Rated]) -> dict[str, Any]:
    """Source articles are resampled, with all their texts."""
    ratings, groups = np.array([text.rating for text in texts]), np.array([text.group for text in texts])
    lengths, size = np.array([len(text.passages) for text in texts]), int(groups.max()) + 1
    members = np.split(np.arange(len(texts)), np.flatnonzero(np.diff(groups)) + 1)
    pairs = [pair for own in members for pair in combinations(own, 2) if ratings[pair[0]] != ratings[pair[1]]]
    a, b = np.array(pairs, int).reshape(-1, 2).T

    def agreement(scores: np.ndarray, counted: np.ndarray) -> np.ndarray:
        credit = (np.sign(scores[a] - scores[b]) * np.sign(ratings[a] - ratings[b]) + 1) / 2  # a half for a tie
        totals = np.stack([np.bincount(groups[a], x, size) for x in (credit * counted, counted)], 1)
        return np.divide(*np.array([weights @ totals for weights in bootstrap(size)]).T)

    def spearman(scores: np.ndarray) -> np.ndarray:
        levels = [np.unique(values, return_inverse=True)[1] for values in (scores, ratings)]
        return np.array([_rank_correlation(levels, weights[groups]) for weights in bootstrap(size)])

    def figures(scores: np.ndarray) -> dict[str, np.ndarray]:
        standing, raw = scores.T
        return {
            "spearman": spearman(standing),
            "pair_agreement": agreement(standing, np.ones(len(a))),
            "raw_spearman": spearman(raw),
            "raw_same_length_agreement": agreement(raw, (lengths[a] == lengths[b]).astype(float)),
        }

    with np.errstate(invalid="ignore"):  # a figure with no pairs, or no variation, is undefined
        length = spearman(lengths)[0]
        return {
            "texts": len(texts),
            "groups": size,
            "pairs": len(pairs),
            "length_spearman": None if np.isnan(length) else float(length),
            **compare([(name, figures(scores)) for name, scores in systems]),
        }


def _rank_correlation(levels: Sequence[np.ndarray], copies: np.ndarray) -> float:
    """Spearman's correlation in a sample that holds `copies` of each text. Equal values share their mean rank."""
    centred = []
    for level in levels:
        counts = np.bincount(level, copies)
        centred.append((counts.cumsum() - counts / 2 - copies.sum() / 2)[level])
    x, y = centred
    return copies @ (x * y) / np.sqrt((copies @ x**2) * (copies @ y**2))
