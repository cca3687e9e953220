"""CLASSY's ordering (Conroy et al. 2006): the shortest path, where passages that share terms are close."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from modeling_bart_pointer.document import Document

from .scoring import ScoringMethod, field_of
from .search import Objective, free_ends
from .storage import Stored
from .words import content_words


@dataclass
class Classy(ScoringMethod):
    """A score is minus the path's length. The constraint `first` fixes the lead."""

    same_document_weight: float
    READS = ("source",)

    def objective(self, document: Document) -> Objective:
        size = len(document.texts)
        holders = defaultdict(list)
        for index, text in enumerate(document.texts):
            for term in set(content_words(text)):
                holders[term].append(index)
        shared = np.zeros((size, size))
        for indices in holders.values():
            shared[np.ix_(indices, indices)] += 1
        # A passage that names no source is a document of its own.
        sources = [field_of(passage, "source") for passage in document.passages]
        names = np.array([f"#{index}" if source is None else f"={source}" for index, source in enumerate(sources)])
        shared[names[:, None] == names] *= self.same_document_weight
        own = np.sqrt(shared.diagonal())
        own[own == 0] = 1
        return Objective(free_ends(shared / np.outer(own, own) - 1))


def fit(documents: Sequence[Document], same_document_weight: float = 1.6) -> Stored:
    return Stored({"same_document_weight": same_document_weight})


def load(folder: Path, settings: dict[str, Any], device: str | None) -> Classy:
    if not 0 < (weight := settings["same_document_weight"]) < np.inf:
        raise ValueError("`same_document_weight` must be a positive number")
    return Classy(weight)
