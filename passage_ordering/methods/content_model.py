"""The content model (Barzilay and Lee 2004): texts of one domain take up the same topics in much the same order."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from itertools import groupby, product
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from modeling_bart_pointer.document import Document

from .scoring import ScoringMethod
from .search import Objective
from .storage import Stored, read_arrays
from .topic_fitting import Learner
from .topics import Bigrams, Smoothing, Topics
from .tuning import choose, true_and_shuffled
from .words import FUNCTION_WORDS, cased_words

MARKS = ("<edge>", "<rare>")
_DATES = """January February March April May June July August September October November December
Jan Feb Aug Sept Oct Nov Dec Monday Tuesday Wednesday Thursday Friday Saturday Sunday"""
DATES = frozenset(_DATES.split())
MOST_TUNED = 1000  # documents

Setting = tuple[int, int, Smoothing]  # the most topics, the smallest cluster that makes one, and the smoothing


def _mask(word: str, opens: bool) -> str:
    if any(character.isdigit() for character in word):
        return "<number>"
    if word in DATES:
        return "<date>"
    folded = word.casefold()
    return "<name>" if word[0].isupper() and not opens and folded not in FUNCTION_WORDS else folded


def masked_words(text: str) -> list[str]:
    """The words, with one mask for each name, number and date."""
    return [word for word, _ in groupby(_mask(word, index == 0) for index, word in enumerate(cased_words(text)))]


def _encode(texts: Sequence[str], numbers: dict[str, int]) -> list[Bigrams]:
    rows = [np.array([0, *(numbers.get(word, 1) for word in masked_words(text)), 0], np.int64) for text in texts]
    return [row[:-1] * len(numbers) + row[1:] for row in rows]


@dataclass
class ContentModel(ScoringMethod):
    """A score is the text's log probability, summed over every sequence of topics."""

    numbers: dict[str, int]
    topics: Topics

    def objective(self, document: Document) -> Objective:
        emissions = self.topics.emissions(_encode(document.texts, self.numbers))
        return Objective(self.topics.links(emissions), partial(self.topics.log_probability, emissions))

    def top_words(self, count: int = 8) -> list[tuple[int, list[str]]]:
        """Each topic's passages in training, and the words that most set it apart from the rest."""
        counts, words = self.topics.word_counts, list(self.numbers)
        lift = (counts / counts.sum(0).clip(1)) / (counts.sum(1, keepdims=True).clip(1) / counts.sum())
        telling = counts * np.log(lift.clip(1))
        telling[[word in FUNCTION_WORDS or word.startswith("<") for word in words]] = 0
        best = np.argsort(-telling, axis=0, kind="stable")[:count]
        return [
            (int(counts[0, topic]), [words[n] for n in best[:, topic] if telling[n, topic]])
            for topic in np.flatnonzero(counts[0])
        ]


def _learner(documents: Sequence[Document]) -> tuple[dict[str, int], Learner]:
    counts = Counter(word for document in documents for text in document.texts for word in masked_words(text))
    numbers = {word: n for n, word in enumerate([*MARKS, *sorted(word for word in counts if counts[word] > 1)])}
    return numbers, Learner([_encode(document.texts, numbers) for document in documents], len(numbers))


def _learn(learner: Learner, most: int, smallest: int, emission: float, backoff: bool) -> Topics:
    return learner.learn(most, smallest, Smoothing(emission, 0.1, backoff, 1))


def _trial(train: list[Document], test: list[Document], seed: int) -> Callable[[Setting], Iterator[np.ndarray]]:
    numbers, learner = _learner(train)
    orders = [true_and_shuffled(document.texts, seed) for document in test]
    passages = _encode([text for document in test for text in document.texts], numbers)
    ends = np.cumsum([len(document.texts) for document in test])

    @lru_cache(maxsize=1)  # the other settings play no part in learning
    def learned(most: int, smallest: int, emission: float, backoff: bool) -> tuple[Topics, list[np.ndarray]]:
        topics = _learn(learner, most, smallest, emission, backoff)
        return topics, np.split(topics.emissions(passages), ends[:-1])

    def run(setting: Setting) -> Iterator[np.ndarray]:
        most, smallest, smoothing = setting
        topics, emissions = learned(most, smallest, smoothing.emission, smoothing.backoff)
        return map(replace(topics, smoothing=smoothing).log_probability, emissions, orders)

    return run


def fit(documents: Sequence[Document], topics: int | None = None, as_published: bool = False, seed: int = 0) -> Stored:
    """Choose the clusters' number and least size and the smoothing on held-out documents, then learn from all."""
    emissions, weights = ((1e-3, 1e-5, 0.1), (1.0,)) if as_published else ((0.1, 0.01), (0.15, 0.07, 0.4, 1.0))
    grid = product([topics] if topics else (40, 20, 80), (3, 6), emissions, (0.1, 1.0), weights)
    settings = [(most, least, Smoothing(d1, d2, not as_published, weight)) for most, least, d1, d2, weight in grid]
    sample = documents[:: -(-len(documents) // MOST_TUNED)]
    (most, smallest, smoothing), accuracy = choose(settings, sample, partial(_trial, seed=seed), seed)

    numbers, learner = _learner(documents)
    learned = _learn(learner, most, smallest, smoothing.emission, smoothing.backoff)
    counts = learned.counts.tocoo()
    chosen = {"topics": most, "smallest_cluster": smallest, "smoothing": asdict(smoothing)}
    return Stored(
        {**chosen, "held_out_accuracy": accuracy, "vocabulary": list(numbers)},
        {
            "bigrams": learned.bigrams,
            "words": np.array([len(numbers)]),
            "counts": np.stack([counts.row, counts.col, counts.data]).astype(np.int32),
            "follows": learned.follows.astype(np.int32),
        },
    )


def load(folder: Path, settings: dict[str, Any], device: str | None) -> ContentModel:
    arrays = read_arrays(folder, settings)
    numbers = {word: n for n, word in enumerate(settings["vocabulary"])}
    bigrams, follows, (rows, columns, values) = arrays["bigrams"], arrays["follows"], arrays["counts"]
    smoothing = Smoothing(**settings["smoothing"])
    if not min(smoothing.emission, smoothing.transition, smoothing.emission_weight) > 0:
        raise ValueError("`smoothing` must hold positive numbers")
    counts = sparse.csr_array((values.astype(float), (rows, columns)), shape=(len(bigrams), len(follows) - 2))
    if arrays["words"][0] != len(numbers):
        raise ValueError("the vocabulary is not the one that the weights were counted with")
    return ContentModel(numbers, Topics(len(numbers), bigrams, counts, follows, smoothing))
