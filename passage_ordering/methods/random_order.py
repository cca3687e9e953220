"""The floor for every comparison: an order drawn from a seed and the passages' text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from modeling_bart_pointer.document import Document

from .scoring import ScoringMethod, fingerprint
from .search import Objective
from .storage import Stored


@dataclass
class RandomOrder(ScoringMethod):
    """Random links favour no order over another, and the order returned is still the one that scores best."""

    seed: int

    def objective(self, document: Document) -> Objective:
        rng = np.random.default_rng(int(fingerprint(self.seed, document.texts), 16))
        return Objective(rng.random((len(document.texts) + 1,) * 2) - 0.5)


def fit(documents: Sequence[Document], seed: int = 0) -> Stored:
    return Stored({"seed": seed})


def load(folder: Path, settings: dict[str, Any], device: str | None) -> RandomOrder:
    return RandomOrder(int(settings["seed"]))
