"""Latent semantic analysis (Landauer et al. 1997): a text is coherent if adjacent passages are alike in meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from modeling_bart_pointer.document import Document
from modeling_bart_pointer.errors import InputError

from ..extras import require
from .scoring import ScoringMethod
from .search import Objective, free_ends
from .storage import Stored, check_shape, read_arrays
from .words import words

MOST_WORDS = 50_000
UNITS: dict[str, Callable[..., Any]] = {"pair": pairwise, "passage": zip, "document": lambda texts: [texts]}


@dataclass
class Lsa(ScoringMethod):
    """A score is the mean cosine of adjacent passages, so an order and its reverse tie."""

    numbers: dict[str, int]
    vectors: np.ndarray  # (words, dimensions)

    def objective(self, document: Document) -> Objective:
        known = [[self.numbers[word] for word in words(text) if word in self.numbers] for text in document.texts]
        vectors = np.array([self.vectors[own].sum(0, dtype=float) for own in known])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return Objective(free_ends(vectors @ vectors.T / (len(vectors) - 1)))


def fit(documents: Sequence[Document], dimensions: int = 100, unit: str = "pair", seed: int = 0) -> Stored:
    """The SVD of a tf-idf matrix of words by contexts: adjacent pairs of passages, passages, or whole documents."""
    require("classic", "sklearn")
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.utils.extmath import randomized_svd

    contexts = [" ".join(texts) for document in documents for texts in UNITS[unit](document.texts)]
    if not any(map(words, contexts)):
        raise InputError("These documents hold no words. Check that the right column is read.")
    tfidf = TfidfVectorizer(analyzer=words, sublinear_tf=True, norm=None, max_features=MOST_WORDS)
    counts = tfidf.fit_transform(contexts)
    # scikit-learn adds 1 to every weight, which would leave the commonest words in charge.
    rarity = tfidf.idf_ - 1 + 1 / len(contexts)
    _, strengths, axes = randomized_svd(counts.multiply(rarity / tfidf.idf_).tocsr(), dimensions, random_state=seed)
    settings = {"dimensions": len(strengths), "unit": unit, "vocabulary": list(tfidf.get_feature_names_out())}
    return Stored(settings, {"vectors": (axes.T * strengths * rarity[:, None]).astype(np.float32)})


def load(folder: Path, settings: dict[str, Any], device: str | None) -> Lsa:
    numbers = {word: n for n, word in enumerate(settings["vocabulary"])}
    vectors = read_arrays(folder, settings)["vectors"]
    check_shape("vectors", vectors, len(settings["vocabulary"]), settings["dimensions"])
    return Lsa(numbers, vectors)
